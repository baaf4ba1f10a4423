package dev.turnlog.records;

import dev.turnlog.model.Sighting;

/** A file as a shipper found it. It saves reading the file again, and never decides what the file is. */
public record FileState(Sighting sighting, long size, long modified) {}
