package dev.turnlog.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.StoredSettings;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Redaction;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Records;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Makes a new set of a backup. How far it has come is the offset of a consumer group, with the backup's hash, so a killed load goes on. */
public final class Load {
    private static final long SAVE_EVERY_BYTES = 64 << 20;
    private final BackupFile backup;
    private final Cluster set;
    private final TopicPartition markedAt;
    private long sent;
    private long unsaved;

    public Load(BackupFile backup, Cluster set) {
        this.backup = backup;
        this.set = set;
        this.markedAt = new TopicPartition(set.name(Topic.SETTINGS), 0);
    }

    /** Makes the topics, and refuses a set that has any other data. */
    public void prepare(TopicSetup.Layout layout, Consumer<String> notices) throws IOException {
        var given = new HashMap<String, byte[]>();
        backup.read(item -> item.topic() == Topic.SETTINGS && given.put(item.key(), item.value()) == null);
        String prefix = set.connection().topicPrefix();
        SetSettings wanted = Records.with(
                new StoredSettings(
                                Codec.decode(requireNonNull(given.get(BackupFile.SETTINGS)), SetSettings.class), null)
                        .usable(set),
                "inputPrefix",
                prefix);
        OffsetAndMetadata mark = set.describe(Topic.SETTINGS).isEmpty()
                ? null
                : Cluster.await(set.admin()
                                .listConsumerGroupOffsets(Replay.copyGroup(set))
                                .partitionsToOffsetAndMetadata())
                        .get(markedAt);
        if (mark != null && mark.metadata().equals(backup.hash())) {
            sent = mark.offset();
        } else if (hasData(set) || !set.storedSettings().orElse(wanted).equals(wanted)) {
            throw new Failure("the set " + prefix
                    + " has data, or other settings; load into another --topic-prefix or data folder");
        } else if (new ProcessorGroup(set).members() > 0) {
            throw new Failure("processors of " + prefix + " are running; stop them until the load has ended");
        }
        new TopicSetup(set, layout, notices).create(wanted);
        if (sent == 0) {
            Optional.ofNullable(given.get(BackupFile.REDACTION))
                    .map(json -> Uncheck.get(() -> new ObjectMapper().readValue(json, Redaction.class)))
                    .ifPresent(redaction -> StoredSettings.store(
                            set,
                            Records.with(
                                    redaction,
                                    "revision",
                                    Math.max(
                                            redaction.revision(),
                                            set.masker().setting().revision()))));
            Optional.ofNullable(given.get(BackupFile.AUDIT_RETENTION))
                    .ifPresent(millis -> AuditLog.retain(set, new String(millis, UTF_8)));
            save();
        }
    }

    static boolean hasData(Cluster set) {
        List<TopicPartition> input = Stream.of(Topic.values())
                .filter(topic -> topic.isInput() && topic != Topic.AUDIT)
                .flatMap(topic -> set.partitionsIfAny(topic).stream())
                .toList();
        return !input.isEmpty()
                && ProcessorGroup.ends(set.admin(), input).values().stream().anyMatch(end -> end > 0);
    }

    /**
     * Sends the records, and returns false if it was told to stop first. What a kill makes it send twice counts once.
     *
     * @param whenReady runs once a processor may start: when the set knows what was erased, and which turns have fired
     *     their triggers
     */
    public boolean send(BooleanSupplier stop, Runnable whenReady) throws IOException {
        var skipped = new AtomicLong(sent);
        var isReady = new AtomicBoolean();
        try (var sender = new RecordSender(set, false)) {
            boolean isWhole = backup.read(item -> {
                if (item.topic() == Topic.ROLLOUT_EVENTS && !isReady.getAndSet(true)) {
                    sender.flush();
                    whenReady.run();
                }
                if (item.topic() != Topic.SETTINGS && skipped.getAndDecrement() <= 0) {
                    send(item, sender);
                }
                return !stop.getAsBoolean();
            });
            sender.flush();
            save();
            return isWhole;
        }
    }

    private void send(Carryover.Item item, RecordSender sender) {
        sender.post(item.topic(), item.key(), item.value());
        sent++;
        unsaved += item.value().length;
        if (unsaved > SAVE_EVERY_BYTES) {
            sender.flush();
            save();
            unsaved = 0;
        }
    }

    private void save() {
        Cluster.await(set.admin()
                .alterConsumerGroupOffsets(
                        Replay.copyGroup(set), Map.of(markedAt, new OffsetAndMetadata(sent, backup.hash())))
                .all());
    }

    /** From here on it is a set that has data. */
    public void finish() {
        ProcessorGroup.delete(set, Replay.copyGroup(set));
    }
}
