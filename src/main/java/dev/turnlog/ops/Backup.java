package dev.turnlog.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.TextHeaders;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Failure;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Writes all that a set's history is built from, as of one moment. */
public record Backup(Cluster set, BooleanSupplier stop, LongConsumer recordsLeft) {
    public void writeTo(OutputStream out) throws IOException {
        set.requireSet();
        SortedMap<String, Erasure> erasures = Erasures.recordExtents(set);
        if (erasures.values().stream().anyMatch(erasure -> !erasure.done())) {
            throw new Failure(
                    "an erasure has not ended, so a backup could keep its threads; `turnlog erase --yes` finishes it");
        }
        var file = new BackupFile.Writer(out);
        var copy = new InputCopy(set, erasures, Set.of(), file);
        try (KafkaConsumer<String, byte[]> consumer = set.consumer(Map.of())) {
            Map<TopicPartition, Long> ends = consumer.endOffsets(copy.topics().stream()
                    .flatMap(topic -> set.partitions(topic).stream())
                    .toList());
            Map<TopicPartition, Long> starts = consumer.beginningOffsets(set.partitions(Topic.ROLLOUT_EVENTS));
            writeSettings(file);
            Carryover.of(set).items().forEach(item -> file.post(item.topic(), item.key(), item.value()));
            copy.copyErasures(threadId -> true);
            writeShippersLetters(file);
            var left =
                    new AtomicLong(ends.values().stream().mapToLong(end -> end).sum());
            for (Topic topic : copy.topics()) {
                for (TopicPartition partition : set.partitions(topic)) {
                    long end = requireNonNull(ends.get(partition));
                    Predicate<ConsumerRecord<String, byte[]>> counts =
                            topic == Topic.SNAPSHOTS || topic == Topic.PROMPTS
                                    ? lastOfItsKey(consumer, partition, end)
                                    : record -> true;
                    read(consumer, partition, end, record -> {
                        if (record.value() != null && counts.test(record)) {
                            copy.take(topic, record);
                        }
                        recordsLeft.accept(left.get() - record.offset());
                    });
                    left.addAndGet(-end);
                }
            }
            // An erasure moves the other threads' records past the moment of this backup.
            if (!erasures.equals(Erasures.latest(set)) || !starts.equals(consumer.beginningOffsets(starts.keySet()))) {
                throw new Failure("an erasure has run meanwhile; make the backup again");
            }
        }
        file.finish();
    }

    private void writeSettings(BackupFile.Writer file) {
        file.post(Topic.SETTINGS, BackupFile.SETTINGS, Codec.encode(set.settings()));
        if (set.hasStoredRedaction()) {
            file.post(
                    Topic.SETTINGS,
                    BackupFile.REDACTION,
                    TextHeaders.ofJson(TextHeader.REDACTION, set.masker().setting())
                            .value()
                            .getBytes(UTF_8));
        }
        Optional.ofNullable(AuditLog.retention(set))
                .ifPresent(millis -> file.post(Topic.SETTINGS, BackupFile.AUDIT_RETENTION, millis.getBytes(UTF_8)));
    }

    /** The processors make their own letters again. These are all that is left of files that were refused. */
    private void writeShippersLetters(BackupFile.Writer file) {
        TopicScan.current(set, set.partitions(Topic.DEAD_LETTERS), Objects::nonNull, value -> {
            DeadLetter letter = Codec.decodeIfSound(value, DeadLetter.class);
            if (letter != null && !letter.host().isEmpty() && letter.rolloutId() == null) {
                file.post(Topic.DEAD_LETTERS, letter.key(), value);
            }
        });
    }

    /**
     * A value that was deleted, as by an erasure, stays in the log until it is compacted. Unlike {@link TopicScan#current},
     * this goes by the backup's moment, and not by where the partition ends now.
     */
    private Predicate<ConsumerRecord<String, byte[]>> lastOfItsKey(
            KafkaConsumer<String, byte[]> consumer, TopicPartition partition, long end) {
        var last = new HashMap<String, Long>();
        read(consumer, partition, end, record -> last.put(record.key(), record.offset()));
        return record -> Objects.equals(last.get(record.key()), record.offset());
    }

    private void read(
            KafkaConsumer<String, byte[]> consumer,
            TopicPartition partition,
            long end,
            Consumer<ConsumerRecord<String, byte[]>> visitor) {
        consumer.assign(List.of(partition));
        consumer.seekToBeginning(List.of(partition));
        TopicScan.upTo(consumer, Map.of(partition, end), record -> {
            if (stop.getAsBoolean()) {
                throw new Failure("stopped before the end, so there is no backup");
            }
            if (record.offset() < end) {
                visitor.accept(record);
            }
        });
    }
}
