package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.kafka.RecordSender;
import dev.turnlog.model.Sighting;
import dev.turnlog.ops.Restore;
import dev.turnlog.records.Ancestry;
import dev.turnlog.records.FileState;
import dev.turnlog.records.Generation;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.transcript.codex.CodexFormat;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Kafka store beside shippers and failures. */
class KafkaStoreTest {
    @TempDir
    Path folder;

    private static void resumeAndSay(ThreadStore store, String threadId, String text) {
        LiveThread thread = LiveThread.resume(store, threadId);
        thread.appendItems(RolloutItem.userInput(text, text));
        thread.shutdown();
    }

    @Test
    void aShippedThreadIsNeverCreatedAgainAndResumesAfterItsFileOutgrewTheStoresCopy() throws Exception {
        Script rollout = Script.legacy(1).turns("a");
        try (var pipeline = new Pipeline(folder);
                ThreadStore store = ThreadStore.kafka(pipeline.cluster.connection())) {
            rollout.write(pipeline.home);
            pipeline.backfill();
            assertThatThrownBy(LiveThread.create(store, new NewThread(rollout.id, "/", "test", "openai"))::persist)
                    .hasMessageContaining("exists already");
            resumeAndSay(store, rollout.id, "first");
            rollout.turns("b", "c").write(pipeline.home);
            pipeline.backfill();
            resumeAndSay(store, rollout.id, "second");
            resumeAndSay(store, rollout.id, "third");
            pipeline.drain();
            assertThat(pipeline.export().texts()).containsExactly("a", "A", "b", "B", "c", "C", "second", "third");
        }
    }

    @Test
    void aFailedWriteClosesOnlyItsWriter() throws IOException {
        try (ThreadStore store =
                ThreadStore.kafka(Pipeline.newSet().withKafkaSettings(Map.of("max.request.size", "20000")))) {
            LiveThread thread = LiveThread.create(store, NewThread.in("/", "test"));
            thread.persist();
            thread.appendItems(List.of(RolloutItem.message("user", "x".repeat(30_000))));
            assertThatThrownBy(thread::flush).hasMessageContaining("refused");
            resumeAndSay(store, thread.threadId(), "again");
            assertThat(store.loadHistory(thread.threadId()).toString()).contains("again");
        }
    }

    @Test
    void aFileThatWasShippedInPartIsNotRestored() throws IOException {
        Script rollout = Script.legacy(1).turns("a");
        var generation = new Generation(rollout.id, rollout.fileName(), false, false, Ancestry.NONE, "h", "");
        try (var pipeline = new Pipeline(folder);
                var sender = new RecordSender(pipeline.cluster, false)) {
            sender.post(new RolloutRange(
                    rollout.id,
                    generation,
                    0,
                    0,
                    ByteBuffer.wrap(rollout.lines.get(0)),
                    false,
                    new FileState(new Sighting("h", "", false), 0, 0),
                    0,
                    CodexFormat.AGENT));
            sender.flush();
            assertThatThrownBy(() -> Restore.thread(
                            pipeline.cluster,
                            rollout.id,
                            null,
                            Map.of(Rules.CODEX, folder.resolve("target")),
                            pipeline.notices::add))
                    .hasMessageContaining("shipped whole");
        }
    }
}
