package dev.turnlog.gateway;

import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.support.Deadline;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Counts the hosts that are sending. A request costs far more than a line, so the more they are, the longer each gathers its lines. */
final class Crowd {
    private static final Duration PER_HOST = Duration.ofMillis(2);
    private static final Duration LONGEST = Duration.ofMillis(350);
    private static final Duration WINDOW = Duration.ofSeconds(1);

    private final Set<List<String>> sending = new HashSet<>();
    private int before;
    private Deadline windowEnds = Deadline.PASSED;

    /** Notes a request, and returns how long its sender should wait before the next. */
    synchronized long pauseMillis(Sender sender, String host) {
        if (windowEnds.hasPassed()) {
            before = sending.size();
            sending.clear();
            windowEnds = Deadline.after(WINDOW);
        }
        sending.add(List.of(sender.name(), host));
        return Math.min(LONGEST.toMillis(), PER_HOST.toMillis() * (Math.max(before, sending.size()) - 1));
    }
}
