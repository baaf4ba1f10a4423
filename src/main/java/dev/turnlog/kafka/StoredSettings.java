package dev.turnlog.kafka;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Redaction;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.util.ArrayList;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * What a set's settings topic says. That topic outlives a retired set, so that no writer makes the set again.
 *
 * @param successor the prefix of the set that has replaced this one, or null while it is in use
 */
public record StoredSettings(SetSettings settings, @Nullable String successor) {
    public static final String KEY = "settings";

    /** The first record counts, unless a later one retires the set. */
    public static Optional<StoredSettings> read(Cluster cluster) {
        var stored = new ArrayList<StoredSettings>();
        if (cluster.describe(Topic.SETTINGS).isPresent()) {
            TopicScan.toEnd(cluster, cluster.partitions(Topic.SETTINGS), record -> {
                stored.add(new StoredSettings(Codec.decode(record.value(), SetSettings.class), successorIn(record)));
                noteRedaction(cluster, record);
            });
        }
        return stored.stream().reduce((first, later) -> later.isRetired() ? later : first);
    }

    static void noteRedaction(Cluster cluster, ConsumerRecord<String, byte[]> record) {
        TextHeaders.jsonIn(record.headers(), TextHeader.REDACTION, Redaction.class)
                .ifPresent(redaction -> cluster.maskBy(redaction, record.offset()));
    }

    /** Stores another redaction setting, in a header of a copy of the settings. */
    public static void store(Cluster cluster, Redaction redaction) {
        try (var sender = new RecordSender(cluster, false)) {
            cluster.maskBy(
                    redaction,
                    sender.postAndWait(
                            Topic.SETTINGS,
                            KEY,
                            cluster.settings(),
                            TextHeaders.ofJson(TextHeader.REDACTION, redaction)));
        }
    }

    static @Nullable String successorIn(ConsumerRecord<String, byte[]> record) {
        return TextHeaders.in(record.headers(), TextHeader.SUCCESSOR).orElse(null);
    }

    public boolean isRetired() {
        return successor != null;
    }

    /** The settings, if this release may work with the set. */
    public SetSettings usable(Cluster cluster) {
        if (successor != null) {
            throw new Failure(refusal(cluster, successor));
        }
        if (settings.format() > SetSettings.FORMAT) {
            throw new Failure(
                    "the topics of " + cluster.connection().topicPrefix() + " were written by a newer turnlog");
        }
        return settings;
    }

    static String refusal(Cluster retired, String successor) {
        return "the set " + retired.connection().topicPrefix() + " was retired; use --topic-prefix "
                + TopicSets.lastSuccessor(retired, successor);
    }
}
