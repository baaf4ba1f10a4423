package dev.turnlog.records;

import java.nio.ByteBuffer;

/** A piece of one version of a snapshot. The version counts once all its pieces are there. */
public record SnapshotChunk(String threadId, SnapshotVersion version, int index, ByteBuffer bytes) implements Input {}
