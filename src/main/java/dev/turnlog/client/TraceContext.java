package dev.turnlog.client;

import org.jspecify.annotations.Nullable;

/** A W3C trace context. */
public record TraceContext(String traceparent, @Nullable String tracestate) {
    public TraceContext {
        if (!traceparent.matches("[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}")) {
            throw new IllegalArgumentException("not a W3C traceparent");
        }
    }
}
