package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Topic;
import java.util.List;
import java.util.Map;

/** The threads that were erased by name from a set after its input had been copied to another. */
public final class LateErasures {
    private LateErasures() {}

    /**
     * Begins their erasure in the new set, whose input may hold them still, so that its next {@code erase} removes that.
     * A thread that was shipped again there on purpose stays.
     */
    static void passOn(Cluster old, Cluster fresh) {
        Map<String, Erasure> known = Erasures.latest(fresh);
        try (var sender = new RecordSender(fresh, false)) {
            Erasures.latest(old).forEach((threadId, erasure) -> {
                Erasure there = known.get(threadId);
                if (erasure.reason() == Erasure.Reason.NAMED
                        && (there == null || there.reason() == Erasure.Reason.AGE)) {
                    Erasure begun = Erasure.of(threadId, Erasure.Reason.NAMED);
                    sender.post(Topic.ERASURES, threadId, there == null ? begun : begun.begunAfter(there));
                }
            });
            sender.flush();
        }
    }

    /** A line for the operator, if the new set has erasures to finish. */
    public static List<String> describe(Cluster fresh) {
        return Erasures.latest(fresh).values().stream().allMatch(Erasure::done)
                ? List.of()
                : List.of("the input still holds threads that were erased; run `turnlog erase --yes --topic-prefix "
                        + fresh.connection().topicPrefix() + "`");
    }
}
