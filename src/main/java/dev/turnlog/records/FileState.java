package dev.turnlog.records;

import dev.turnlog.model.Sighting;

/**
 * A file's location, size and modification time, as a shipper found them. They let a shipper skip an unchanged file
 * without reading it. The topology identifies a file's content by checksum, never by these.
 */
public record FileState(Sighting sighting, long size, long modified) {}
