/**
 * The Java library, which reads the history, writes threads and snapshots, and drives Codex. With
 * {@link dev.turnlog.model}, which defines the terms used here, this is the stable API.
 */
package dev.turnlog.client;
