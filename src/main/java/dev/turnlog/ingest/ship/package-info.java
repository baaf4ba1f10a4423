/** Follows files and sends what is new. It is at least once: the topology drops what it already has. */
package dev.turnlog.ingest.ship;
