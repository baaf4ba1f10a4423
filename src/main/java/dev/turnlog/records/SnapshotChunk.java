package dev.turnlog.records;

import java.nio.ByteBuffer;

/** A piece of one version of a snapshot. The version is used only once all its pieces have arrived. */
public record SnapshotChunk(String threadId, SnapshotVersion version, int index, ByteBuffer bytes) implements Input {}
