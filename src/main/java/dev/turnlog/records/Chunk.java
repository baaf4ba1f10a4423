package dev.turnlog.records;

import java.nio.ByteBuffer;

/** Raw bytes: a piece of a value in the content topic, or a stored piece of a line or snapshot that is incomplete. */
public record Chunk(ByteBuffer bytes) {}
