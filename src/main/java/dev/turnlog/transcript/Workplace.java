package dev.turnlog.transcript;

import org.jspecify.annotations.Nullable;

/** What one line says of where its thread works, and for whom. */
public record Workplace(
        @Nullable String folder,
        @Nullable String repository,
        @Nullable String parentThreadId) {}
