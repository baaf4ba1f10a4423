package dev.turnlog.streams.engine;

import java.nio.ByteBuffer;

/** An input record that waits in the store until its thread is ready for it. */
record DeferredInput(String topic, long offset, ByteBuffer value) {}
