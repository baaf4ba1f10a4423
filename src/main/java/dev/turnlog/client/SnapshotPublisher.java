package dev.turnlog.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.ingest.files.SnapshotFile;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Connection;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Topic;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.ccweb.Snapshot;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;

/** Lets a front end send its snapshots straight to Kafka, in cc-web's format and with no file. */
public final class SnapshotPublisher implements AutoCloseable {
    private final Cluster cluster;
    private final RecordSender sender;
    private final Map<String, SnapshotVersion> published = new HashMap<>();
    private long lastSave;

    private SnapshotPublisher(Cluster cluster) {
        this.cluster = cluster;
        this.sender = new RecordSender(cluster, false).followingSettings();
    }

    public static SnapshotPublisher connect(Connection connection) {
        Cluster cluster = Cluster.connect(connection);
        try {
            new TopicSetup(cluster, TopicSetup.Layout.ANY).ensure(EnumSet.of(Topic.ROLLOUT_EVENTS, Topic.SNAPSHOTS));
            return new SnapshotPublisher(cluster);
        } catch (RuntimeException e) {
            cluster.close();
            throw e;
        }
    }

    /**
     * Sends a snapshot, and returns once the broker has it. Among snapshots with the same {@code updated} field, the
     * one that was published last wins.
     *
     * @throws IllegalArgumentException if the JSON is not a snapshot of a Codex thread
     */
    public synchronized void publish(String snapshotJson) {
        byte[] bytes = snapshotJson.getBytes(UTF_8);
        lastSave = Math.max(lastSave + 1, System.currentTimeMillis() * 1000);
        try (SnapshotFile file =
                SnapshotFile.of(new ByteArrayInputStream(bytes), lastSave, cluster.masker(), Masker.Listener.NONE)) {
            Snapshot snapshot = file.check().orElse(null);
            String threadId = snapshot == null ? null : snapshot.threadId();
            if (snapshot == null || threadId == null || bytes.length > Limits.SNAPSHOT_BYTES) {
                throw new RefusedFile("a snapshot needs messages and a codexThreadId, and has at most "
                        + Limits.SNAPSHOT_BYTES + " bytes");
            }
            SnapshotVersion version = file.version(snapshot);
            SnapshotVersion before = published.get(threadId);
            if (cluster.settings().without().contains(threadId) || (before != null && before.compareTo(version) > 0)) {
                return;
            }
            RecordSender call = sender.withOwnFailures();
            file.chunks(threadId, version, call::post);
            if (before != null) {
                call.flush();
                before.keys(threadId).forEach(key -> call.post(Topic.SNAPSHOTS, key, null));
            }
            call.flush();
            published.put(threadId, version);
        } catch (RefusedFile e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        try (cluster) {
            sender.close();
        }
    }
}
