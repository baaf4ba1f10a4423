package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.model.Connection;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** One contract, which each back end must pass. */
@ParameterizedClass
@ValueSource(strings = {"memory", "files", "kafka"})
class ThreadStoreTest {
    @Parameter
    String backend;

    private ThreadStore store;
    private ThreadStore elsewhere;
    private LiveThread thread;

    @BeforeEach
    void open(@TempDir Path home) throws IOException {
        Connection set = backend.equals("kafka") ? Pipeline.newSet() : null;
        ThreadStore memory = ThreadStore.memory();
        Supplier<ThreadStore> stores =
                () -> set != null ? ThreadStore.kafka(set) : backend.equals("files") ? ThreadStore.files(home) : memory;
        store = stores.get();
        elsewhere = stores.get();
        thread = LiveThread.create(store, NewThread.in("/work", "test"));
    }

    @AfterEach
    void close() {
        store.close();
        elsewhere.close();
    }

    private static List<RolloutItem> item(String text) {
        return List.of(RolloutItem.message("user", text));
    }

    private List<String> stored() {
        return elsewhere.loadHistory(thread.threadId()).stream()
                .skip(1)
                .map(item -> item.json()
                        .at("/content/0/text")
                        .asText(item.json().path("type").asText()))
                .toList();
    }

    @Test
    void creationIsLazyFlushIsDurableAndDiscardDropsTheRest() {
        thread.flush();
        thread.appendItems(item("a"));
        assertThatThrownBy(this::stored).hasMessageContaining("no thread");
        thread.persist();
        thread.appendItems(item("中".repeat(300_000)));
        thread.flush();
        thread.appendItems(item("dropped"));
        thread.discard();
        assertThat(stored()).containsExactly("a", "中".repeat(300_000));
        assertThatThrownBy(thread::flush).hasMessageContaining("closed");
        assertThatThrownBy(() -> LiveThread.create(store, new NewThread(thread.threadId(), "/", "test", "openai"))
                        .persist())
                .hasMessageContaining("exists already");
    }

    @Test
    void shutdownFlushesAndIsRecordedWithTheMetadata() {
        thread.updateThreadMetadata(new ThreadMetadata("First", "main", "abc", null));
        thread.updateThreadMetadata(new ThreadMetadata("Second", "next", null, null));
        thread.appendItems(item("a"));
        thread.shutdown();
        assertThat(elsewhere.readThread(thread.threadId()))
                .isEqualTo(new StoredThread(
                        thread.threadId(),
                        "/work",
                        ThreadStatus.SHUTDOWN,
                        new ThreadMetadata("Second", "next", "abc", null),
                        5,
                        0));
    }

    @Test
    void aResumeFencesTheFormerWriterAndLosesNothingThatWasDurable() {
        thread.persist();
        var durable = new CopyOnWriteArrayList<String>();
        var former = CompletableFuture.runAsync(
                () -> {
                    for (int i = 0; ; i++) {
                        thread.appendItems(item("old " + i));
                        thread.flush();
                        durable.add("old " + i);
                        LockSupport.parkNanos(1_000_000);
                    }
                },
                work -> new Thread(work).start());
        Wait.until(() -> durable.size() > 3);
        LiveThread successor = LiveThread.resume(elsewhere, thread.threadId());
        successor.appendItems(item("new"));
        successor.flush();
        assertThatThrownBy(former::join).hasCauseInstanceOf(ThreadStore.Fenced.class);
        assertThat(stored())
                .startsWith(durable.toArray(String[]::new))
                .endsWith("new")
                .hasSizeLessThanOrEqualTo(durable.size() + 2);
    }

    @Test
    void aGuardDiscardsUnlessItIsCommittedAndTheQueueIsBounded() {
        try (LiveThread.InitGuard guard = thread.guard()) {
            guard.commit();
        }
        assertThatThrownBy(() -> thread.appendItems(
                        Collections.nCopies(65, item("x".repeat(1 << 20)).get(0))))
                .hasMessageContaining("persist it first");
        try (LiveThread.InitGuard guard = thread.guard()) {
            guard.thread().appendItems(item("half made"));
        }
        assertThatThrownBy(thread::persist).hasMessageContaining("closed");
        assertThatThrownBy(() -> LiveThread.resume(store, thread.threadId())).hasMessageContaining("no thread");
    }
}
