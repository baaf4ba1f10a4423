package dev.turnlog.records;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What is said about one host's shipping of a thread. {@code schemas/OriginReport.avsc} explains the fields. */
public record OriginReport(
        String threadId,
        String host,
        @Nullable String path,
        Attribution attribution,
        @Nullable Long firstSeenAt) implements Input {
    /** Keeps the time of a host's first record, for whoever copies that record to where it gets another. */
    public static OriginReport firstSeen(String threadId, String host, long at) {
        return new OriginReport(threadId, host, null, Attribution.NONE, at);
    }

    @Override
    public Optional<String> fromHost() {
        return Optional.of(host);
    }

    @Override
    public boolean hasText() {
        return false;
    }
}
