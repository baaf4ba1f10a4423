package dev.turnlog.ops;

import dev.turnlog.records.Input;
import dev.turnlog.records.OriginReport;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** For whoever copies input. A copy gets a new time, so the time of each host's first record of a thread must travel in a record of its own. */
public final class FirstSightings {
    private final Set<List<String>> seen = new HashSet<>();

    /** Takes the records in their order, and returns what must be written before this one's copy. */
    public Optional<OriginReport> before(@Nullable Input input, long timestamp) {
        return Optional.ofNullable(input)
                .flatMap(known -> known.fromHost()
                        .filter(host -> seen.add(List.of(known.threadId(), host)))
                        .filter(host -> !(known instanceof OriginReport report && report.firstSeenAt() != null))
                        .map(host -> OriginReport.firstSeen(known.threadId(), host, timestamp)));
    }
}
