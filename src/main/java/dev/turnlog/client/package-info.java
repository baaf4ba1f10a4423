/**
 * The library: reads the history, writes threads and snapshots, and drives Codex. With {@code dev.turnlog.model}, this is
 * the stable API.
 */
package dev.turnlog.client;
