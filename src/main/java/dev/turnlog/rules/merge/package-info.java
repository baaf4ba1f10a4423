/** Stable ids for a snapshot's messages, the boundary, and the canonical order. */
package dev.turnlog.rules.merge;
