package dev.turnlog.records;

import java.nio.ByteBuffer;

/** Raw bytes: a piece of content, or of a line or snapshot that is not whole yet. */
public record Chunk(ByteBuffer bytes) {}
