package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.Privacy;
import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.records.Extent;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Tells {@code erase --reship} what this host could send again of some threads, before the erasure relies on that.
 *
 * @param shipperKey what tells this shipper's answers from those of others
 */
record ReshipAnswers(ShipContext context, RolloutShipper rollouts, SnapshotShipper snapshots, String shipperKey) {

    /** The questions are by thread. A thread of which this host has nothing gets no answer. */
    void send(Map<String, Receipt.FileQuestion> questions) {
        Map<String, List<Extent.FileLength>> lengths = lengthsOf(questions.keySet());
        questions.forEach((threadId, question) -> {
            var held = new Extent(
                    lengths.getOrDefault(threadId, List.of()),
                    snapshots.newestOnDisk(threadId).orElse(null),
                    System.currentTimeMillis());
            if (!held.files().isEmpty() || held.snapshot() != null) {
                context.uplink.post(
                        Topic.HOSTS,
                        "answer/" + Hashes.uuid(shipperKey, threadId),
                        new HostRecord.FileAnswer(question.id(), threadId, held));
            }
        });
    }

    /** What this host's files hold now of these threads. */
    private Map<String, List<Extent.FileLength>> lengthsOf(Set<String> threadIds) {
        var lengths = new HashMap<String, List<Extent.FileLength>>();
        for (FollowedRollout rollout : rollouts.all()) {
            ReadPlan known = rollout.plan();
            String threadId =
                    known != null ? known.threadId() : rollout.file.name().threadId();
            if (threadId != null
                    && threadIds.contains(threadId)
                    && context.privacy.of(threadId) == Privacy.Verdict.SHIPS) {
                lengthOf(rollout.file).ifPresent(lengths.computeIfAbsent(threadId, id -> new ArrayList<>())::add);
            }
        }
        return lengths;
    }

    private Optional<Extent.FileLength> lengthOf(TranscriptFile file) {
        try {
            ReadPlan plan = context.planner.plan(file.seenAgain(file.found())).orElse(null);
            return plan == null
                    ? Optional.empty()
                    : Optional.of(Extent.FileLength.of(
                            plan.generation(), plan.generation().ancestry().length() + file.length()));
        } catch (IOException unreadable) {
            return Optional.empty();
        }
    }
}
