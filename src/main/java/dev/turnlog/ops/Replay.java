package dev.turnlog.ops;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.StoredSettings;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.TopicSets;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Failure;
import dev.turnlog.model.View;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Redaction;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Makes a new set of topics from an old set's input. Each step can be run again, so a killed replay resumes. */
public final class Replay {
    private static final long SAVE_EVERY_BYTES = 64 << 20;

    private final Cluster old;
    private final Cluster fresh;
    private final Set<String> erased;

    public Replay(Cluster old, Cluster fresh, Collection<String> erased) {
        this.old = old;
        this.fresh = fresh;
        this.erased = new TreeSet<>(erased);
    }

    /** A null pattern keeps the old set's. */
    public void prepare(@Nullable String replyPattern, TopicSetup.Layout layout, Consumer<String> notices)
            throws InterruptedException {
        SetSettings before = old.settings();
        String prefix = fresh.connection().topicPrefix();
        var without = new TreeSet<>(before.without());
        without.addAll(erased);
        int oldPartitions = old.partitionCount(Topic.ROLLOUT_EVENTS);
        int partitions = layout.partitions() != null
                ? layout.partitions()
                : fresh.describe(Topic.HISTORY)
                        .map(begun -> begun.partitions().size())
                        .orElse(oldPartitions);
        boolean sharesInput = erased.isEmpty() && partitions == oldPartitions;
        var wanted = new SetSettings(
                SetSettings.FORMAT,
                sharesInput ? before.inputPrefix() : prefix,
                requireNonNullElse(replyPattern, before.replyPattern()),
                List.copyOf(without));
        // A replay may take a retired set's prefix, once the retirement has been carried out.
        boolean reused = fresh.describe(Topic.HISTORY).isEmpty()
                && StoredSettings.read(fresh).filter(StoredSettings::isRetired).isPresent();
        Optional<SetSettings> stored = reused ? Optional.empty() : fresh.storedSettings();
        if (stored.isEmpty()
                && fresh.describe(Topic.RECEIPTS).isPresent()
                && fresh.describe(Topic.HISTORY).isEmpty()) {
            throw new Failure("shippers already write to " + prefix + "; choose another prefix");
        }
        if (!stored.orElse(wanted).equals(wanted) || wanted.inputPrefix().equals(before.inputPrefix()) != sharesInput) {
            throw new Failure("the set " + prefix + " exists with other settings; choose another prefix");
        }

        if (reused) {
            TopicSets.delete(fresh, List.of(fresh.name(Topic.SETTINGS)));
        }
        new TopicSetup(fresh, new TopicSetup.Layout(partitions, layout.replication()), notices).create(wanted);
        AuditLog.retain(fresh, AuditLog.retention(old));
        Erasures.recordExtents(old);
        Carryover.of(old).sendTo(fresh);
        // Shippers that move to the new set must go on masking.
        Redaction redaction = old.masker().setting();
        if (redaction.revision() > fresh.masker().setting().revision()) {
            StoredSettings.store(fresh, redaction);
        }
    }

    /** Copies the input less the erased threads, unless the sets share it. Returns false if it was told to stop first. */
    public boolean copyInput(BooleanSupplier stop, LongConsumer recordsLeft) {
        if (fresh.settings().inputPrefix().equals(old.settings().inputPrefix())) {
            return true;
        }
        try (var sender = new RecordSender(fresh, false);
                KafkaConsumer<String, byte[]> consumer =
                        old.consumer(Map.of(ConsumerConfig.GROUP_ID_CONFIG, copyGroup(fresh)))) {
            var copy = new InputCopy(old, Erasures.latest(old), erased, sender::post);
            if (Load.hasData(fresh)) {
                LateErasures.passOn(old, fresh);
            }
            // A copy counts as done, so it must not replace an erasure that has input of the new set to remove.
            Map<String, Erasure> there = Erasures.latest(fresh);
            copy.copyErasures(id -> Optional.ofNullable(there.get(id))
                    .filter(Erasure::keepsAway)
                    .isEmpty());
            Map<String, Topic> topics = copy.topics().stream().collect(Collectors.toMap(old::name, topic -> topic));
            List<TopicPartition> partitions = topics.values().stream()
                    .flatMap(topic -> old.partitions(topic).stream())
                    .toList();
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            long unsaved = 0;

            while (!TopicScan.reached(consumer, ends) && !stop.getAsBoolean()) {
                for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(50))) {
                    copy.take(requireNonNull(topics.get(record.topic())), record);
                    unsaved += record.serializedValueSize();
                }
                if (unsaved > SAVE_EVERY_BYTES) {
                    sender.flush();
                    consumer.commitSync();
                    unsaved = 0;
                }
                recordsLeft.accept(ends.entrySet().stream()
                        .mapToLong(end -> Math.max(0, end.getValue() - consumer.position(end.getKey())))
                        .sum());
            }
            sender.flush();
            consumer.commitSync();
            return TopicScan.reached(consumer, ends);
        }
    }

    /**
     * How the sets compare.
     *
     * @param differing each thread that differs, and how
     * @param heirs the threads that inherited from an erased one, and so may still hold its text
     */
    public record Comparison(int threads, SortedMap<String, String> differing, SortedMap<String, String> heirs) {}

    /** Equal sums in two heads prove equal messages. Other sums may only mean another encoding, so those threads are read. */
    public Comparison compare() {
        SortedMap<String, ThreadHead> before = TopicScan.heads(old);
        SortedMap<String, ThreadHead> after = TopicScan.heads(fresh);
        var differing = new TreeMap<String, String>();
        Set<String> otherBytes = after.keySet().stream()
                .filter(id -> before.containsKey(id)
                        && !sameBytes(requireNonNull(before.get(id)), requireNonNull(after.get(id))))
                .collect(Collectors.toSet());
        Map<String, String> contentBefore = digests(old, otherBytes);
        Map<String, String> contentAfter = digests(fresh, otherBytes);
        before.keySet().forEach(id -> differing.put(id, erased.contains(id) ? "erased" : "only in the old set"));
        after.forEach((id, head) -> differing.compute(
                id,
                (key, gone) -> gone == null
                        ? "only in the new set"
                        : difference(
                                requireNonNull(before.get(id)),
                                head,
                                Objects.equals(contentBefore.get(id), contentAfter.get(id)))));
        var heirs = new TreeMap<String, String>();
        for (String id : after.keySet()) {
            var seen = new HashSet<String>();
            for (String source = sourceOf(before, after, id);
                    source != null && seen.add(source);
                    source = sourceOf(before, after, source)) {
                if (erased.contains(source)) {
                    heirs.putIfAbsent(id, source);
                }
            }
        }
        return new Comparison(after.size(), differing, heirs);
    }

    /** The erased threads of which the old set has no history, as after a typing error. */
    public Set<String> unknownThreads() {
        var unknown = new TreeSet<>(erased);
        if (!unknown.isEmpty()) {
            TopicScan.toEnd(
                    old,
                    Stream.of(Topic.RECEIPTS, Topic.PROMPTS)
                            .flatMap(topic -> old.partitions(topic).stream())
                            .toList(),
                    record -> unknown.remove(Keys.threadOf(record.key())));
        }
        return unknown;
    }

    private static @Nullable String sourceOf(Map<String, ThreadHead> before, Map<String, ThreadHead> after, String id) {
        ThreadHead head = after.getOrDefault(id, before.get(id));
        return head == null ? null : head.forkedFrom() != null ? head.forkedFrom() : head.parentThreadId();
    }

    private static boolean sameBytes(ThreadHead a, ThreadHead b) {
        return a.historySum() == b.historySum() && a.setAsideSum() == b.setAsideSum();
    }

    /** A hash of all that a reader sees of each of these threads' messages and notes. */
    private static Map<String, String> digests(Cluster set, Set<String> threadIds) {
        var digests = new HashMap<String, String>();
        if (threadIds.isEmpty()) {
            return digests;
        }
        try (HistoryReader reader = HistoryReader.connect(set.connection())) {
            reader.forEach(conversation -> {
                if (threadIds.contains(conversation.thread().threadId())) {
                    MessageDigest digest = Hashes.sha256();
                    var format = new JsonFormat(new DigestOutputStream(OutputStream.nullOutputStream(), digest));
                    Stream.of(View.values())
                            .flatMap(conversation::entries)
                            .forEach(entry -> format.line(json -> format.entry(entry)));
                    digests.put(conversation.thread().threadId(), HexFormat.of().formatHex(digest.digest()));
                }
            });
        } catch (HistoryReader.Incomplete broken) {
            // A thread that cannot be read gets a digest that the other set cannot have.
            broken.threadIds().forEach(id -> digests.put(id, set.connection().topicPrefix()));
        }
        return digests;
    }

    private static @Nullable String difference(ThreadHead a, ThreadHead b, boolean sameMessages) {
        if (!sameMessages) {
            return "its messages differ (" + a.messageCount() + " before, " + b.messageCount() + " now)";
        }
        Function<ThreadHead, List<@Nullable Object>> promised = head -> Arrays.asList(
                head.title(),
                head.status(),
                head.lastAgentMessage(),
                head.error(),
                head.forkedFrom(),
                head.parentThreadId(),
                head.config(),
                head.usage(),
                head.merge(),
                head.warnings());
        return promised.apply(a).equals(promised.apply(b)) ? null : "its title, status, usage or warnings differ";
    }

    static String copyGroup(Cluster set) {
        return set.applicationId() + "-copy";
    }
}
