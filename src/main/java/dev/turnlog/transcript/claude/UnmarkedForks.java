package dev.turnlog.transcript.claude;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Ancestry;
import dev.turnlog.support.Times;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Tells a fork from its origin where no line says which is which. Of two files that open alike, the fork is the first to write a line of its own. */
final class UnmarkedForks {
    private UnmarkedForks() {}

    private record Turnout(String id, long start, @Nullable String timestamp) {}

    /** A file's lines that have an id, each once. There are none if any says that it was copied. */
    private static List<Turnout> linesOf(TranscriptFile file, String session) throws IOException {
        var lines = new LinkedHashMap<String, Turnout>();
        SessionPlanner.read(file, (line, start) -> {
            if (line.copiedFrom(session, line.is("user") && !line.has("isSidechain")) != null) {
                lines.clear();
                return false;
            }
            if (line.id() != null && (line.is("user") || line.is("assistant")) && !line.has("isSidechain")) {
                lines.putIfAbsent(line.id(), new Turnout(line.id(), start, line.timestamp()));
            }
            return true;
        });
        return List.copyOf(lines.values());
    }

    /**
     * Either file may be half written when it is compared, so the growth that could change the answer is awaited.
     */
    static Ancestry ancestry(TranscriptFile file, String session, List<TranscriptFile> namesakes, List<String> awaited)
            throws IOException {
        List<Turnout> own = namesakes.isEmpty() ? List.of() : linesOf(file, session);
        Ancestry best = Ancestry.NONE;
        for (TranscriptFile other : own.isEmpty() ? List.<TranscriptFile>of() : namesakes) {
            String otherId = requireNonNull(other.name().threadId());
            List<Turnout> its = linesOf(other, otherId);
            int shared = 0;
            while (shared < Math.min(own.size(), its.size())
                    && own.get(shared).id().equals(its.get(shared).id())) {
                shared++;
            }
            if (shared == 0) {
                continue;
            }
            boolean hasParted = shared < own.size();
            boolean otherHasParted = shared < its.size();
            if (!hasParted || !otherHasParted) {
                awaited.add((hasParted ? other : file).name().fileId());
            }
            int order = hasParted && otherHasParted
                    ? Times.compare(own.get(shared).timestamp(), its.get(shared).timestamp())
                    : hasParted ? -1 : 1;
            boolean isFork = order < 0 || (order == 0 && session.compareTo(otherId) > 0);
            long end = own.get(shared - 1).start() + 1;
            // The nearest origin counts: the one with which it shares most.
            if (isFork && end > best.copiedEnd()) {
                best = Ancestry.naming(otherId, end);
            }
        }
        return best;
    }
}
