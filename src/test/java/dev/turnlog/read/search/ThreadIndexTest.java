package dev.turnlog.read.search;

import static dev.turnlog.model.ThreadStatus.COMPLETED;
import static dev.turnlog.model.ThreadStatus.ERRORED;
import static dev.turnlog.model.ThreadStatus.RUNNING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.turnlog.model.Config;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MergeReport;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Spending;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.Usage;
import dev.turnlog.model.Warning;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadIndexTest {
    private static final ThreadFilter ALL = ThreadFilter.ALL;

    @TempDir
    Path folder;

    private ThreadIndex index;
    private LuceneIndex store;

    /** Newest first, they are b, f, d, a, c, e. Three were updated at once, and one never. */
    @BeforeEach
    void sixThreads() throws IOException {
        store = new LuceneIndex(folder, 4);
        index = new ThreadIndex(store);
        put(thread("d", at(500), RUNNING, "large", "/work/app/src", "web-1", "laptop", "server"));
        put(thread("e", null, COMPLETED, null, null, null));
        put(thread("a", at(500), COMPLETED, "large", "/work/application", null, "server"));
        put(thread("b", at(9000), COMPLETED, "small", "/work/app", "web-2", "laptop"));
        put(thread("c", at(7), ERRORED, "large-2", "C:\\work\\app", "web-1", "desk"));
        put(thread("f", at(500), COMPLETED, "large", "/work/app", null, "laptop"));
    }

    @AfterEach
    void close() throws IOException {
        store.close();
    }

    private static Instant at(long millis) {
        return Script.START.plusMillis(millis);
    }

    private static HistoryThread thread(
            String id,
            Instant updated,
            ThreadStatus status,
            String model,
            String cwd,
            String sessionId,
            String... hosts) {
        return new HistoryThread(
                id,
                null,
                status,
                null,
                null,
                null,
                null,
                0,
                null,
                sessionId,
                null,
                Objects.toString(updated, null),
                0,
                new Config(model, cwd, null, null, null),
                Usage.NONE,
                List.of(),
                MergeReport.NATIVE_ONLY,
                List.of(),
                0,
                Map.of(),
                Stream.of(hosts).map(host -> new Sighting(host, "/file", false)).toList());
    }

    private static HistoryThread thread(String id, Instant updated) {
        return thread(id, updated, COMPLETED, null, null, null);
    }

    private record ThreadListing(List<HistoryThread> threads, String older) {}

    private ThreadListing page(ThreadFilter filter, String before, int size) throws IOException {
        return page(index, filter, before, size);
    }

    private static ThreadListing page(ThreadIndex index, ThreadFilter filter, String before, int size)
            throws IOException {
        return index.page(
                filter,
                before,
                size,
                (rows, older) -> new ThreadListing(
                        rows.stream().map(row -> row.listed().load().thread()).toList(), older));
    }

    private List<String> pages(ThreadFilter filter, String from, int size) throws IOException {
        var pages = new ArrayList<String>();
        String before = from;
        do {
            ThreadListing page = page(filter, before, size);
            pages.add(page.threads().stream().map(HistoryThread::threadId).collect(Collectors.joining(" ")));
            before = page.older();
        } while (before != null && pages.size() < 20);
        return pages;
    }

    private String listed(ThreadFilter filter) throws IOException {
        return String.join(" | ", pages(filter, null, 50));
    }

    private String inFolder(String cwd) throws IOException {
        return listed(filter(null, null, cwd, null, null, null));
    }

    @Test
    void aThreadComesBackWithAllItsFields() throws IOException {
        var thread = new HistoryThread(
                "z",
                "标题 😀",
                ERRORED,
                "last",
                "error",
                "fork",
                "parent",
                11,
                "0.1",
                "session",
                at(1).toString(),
                at(9999).toString(),
                13,
                new Config("model", "/work", "never", "read-only", "plan"),
                new Usage(5_000_000_000L, 7, 2),
                List.of(new Spending("2026-01-02", null, new Usage(5, 3, 1))),
                new MergeReport(MergeReport.MergeMode.MERGED, "reason", 4, 6, 8),
                List.of(new Warning("code", "detail")),
                17,
                Map.of("new", 19L),
                List.of(new Sighting("host", "/path", true)));
        put(thread);
        assertThat(page(ALL, null, 1).threads()).containsExactly(thread);
    }

    @Test
    void pagesAreNewestFirstAndATieGoesToTheGreaterId() throws IOException {
        assertThat(pages(ALL, null, 1)).containsExactly("b", "f", "d", "a", "c", "e");
        assertThat(pages(ALL, null, 3)).containsExactly("b f d", "a c e");
        assertThat(pages(ALL, null, 5)).containsExactly("b f d a c", "e");
        assertThat(pages(ALL, null, 6)).containsExactly("b f d a c e");
    }

    @Test
    void threadsWithNoTimeOrOneBefore1970ArePagedToo() throws IOException {
        put(thread("old_1", Instant.ofEpochMilli(-5)));
        put(thread("old_2", Instant.ofEpochMilli(-5)));
        assertThat(pages(ALL, null, 1)).endsWith("c", "e", "old_2", "old_1");
    }

    @Test
    void aCursorOutlivesNewThreadsAndItsOwn() throws IOException {
        String cursor = page(ALL, null, 2).older();
        put(thread("new", at(20_000)));
        assertThat(pages(ALL, cursor, 3)).containsExactly("d a c", "e");
        index.remove("f");
        assertThat(pages(ALL, cursor, 3)).containsExactly("d a c", "e");
        store.clear();
        assertThat(pages(ALL, cursor, 3)).containsExactly("");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "b", "12_", "_b", "x_b", "9999999999999999999_b"})
    void aCursorThatNoPageGaveIsRefused(String cursor) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> page(ALL, cursor, 2))
                .withMessage("the cursor is not one that a page gave");
    }

    @Test
    void statusModelAndHostMatchExactly() throws IOException {
        assertThat(listed(filter(COMPLETED, null, null, null, null, null))).isEqualTo("b f a e");
        assertThat(listed(filter(null, null, null, "large", null, null))).isEqualTo("f d a");
        assertThat(listed(filter(null, "server", null, null, null, null))).isEqualTo("d a");
        assertThat(listed(filter(null, "laptop", null, null, null, null))).isEqualTo("b f d");
        assertThat(listed(filter(null, "Laptop", null, null, null, null))).isEmpty();
    }

    @Test
    void aFolderMatchesItselfAndThoseUnderIt() throws IOException {
        assertThat(inFolder("/work/app")).isEqualTo("b f d");
        assertThat(inFolder("/work/app/src/")).isEqualTo("d");
        assertThat(inFolder("/")).isEqualTo("b f d a");
        assertThat(inFolder("C:\\work")).isEqualTo("c");
        assertThat(inFolder("/wor")).isEmpty();
    }

    @Test
    void sinceIncludesItsInstantAndUntilDoesNot() throws IOException {
        assertThat(listed(filter(null, null, null, null, at(500), null))).isEqualTo("b f d a");
        assertThat(listed(filter(null, null, null, null, at(501), null))).isEqualTo("b");
        assertThat(listed(filter(null, null, null, null, null, at(500)))).isEqualTo("c e");
        assertThat(listed(filter(null, null, null, null, at(7), at(501)))).isEqualTo("f d a c");
        assertThat(listed(filter(null, null, null, null, at(501), at(7)))).isEmpty();
    }

    @Test
    void allFiltersHoldTogetherAndOnEveryPage() throws IOException {
        assertThat(pages(filter(COMPLETED, "laptop", "/work", "large", at(0), at(9001)), null, 1))
                .containsExactly("f");
        assertThat(pages(filter(COMPLETED, null, "/work", null, null, null), null, 2))
                .containsExactly("b f", "a");
    }

    @Test
    void aThreadThatIsPutAgainMovesAndLeavesItsOldFilters() throws IOException {
        put(thread("d", at(9001)));
        assertThat(listed(ALL)).isEqualTo("d b f a c e");
        assertThat(listed(filter(RUNNING, null, null, null, null, null))).isEmpty();
    }

    @Test
    void aSessionLeadsToItsNewestThread() throws IOException {
        assertThat(index.threadOfSession("web-1")).contains("d");
        assertThat(index.threadOfSession("web")).isEmpty();
        index.remove("d");
        assertThat(index.threadOfSession("web-1")).contains("c");
    }

    @Test
    void aVisitReachesEachOfManyThreadsOnceAndInOrder() throws IOException {
        var expected = new ArrayList<String>();
        for (int n = 1202; n >= 0; n--) {
            expected.add("many-%04d".formatted(n));
            put(thread("many-%04d".formatted(n), at(10_000 + n / 7)));
        }
        var visited = new ArrayList<String>();
        index.forEach(
                filter(null, null, null, null, at(10_000), null),
                thread -> visited.add(thread.load().thread().threadId()));
        assertThat(visited).isEqualTo(expected);
    }

    @Test
    void aRestartKeepsOnlyWhatWasCommitted() throws IOException {
        index.remove("a");
        store.commit();
        index.remove("b");
        put(thread("later", at(1)));
        assertThat(listed(ALL)).isEqualTo("f d c later e");
        store.close();
        store = new LuceneIndex(folder, 4);
        index = new ThreadIndex(store);
        assertThat(listed(ALL)).isEqualTo("b f d c e");
    }

    @Test
    void aRunningThreadThatWaitsToBeIndexedNeverOverwritesWhatCameAfterIt() throws IOException {
        put(thread("ended", at(9001), RUNNING, null, null, null));
        put(thread("ended", at(1)));
        put(thread("erased", at(9002), RUNNING, null, null, null));
        index.remove("erased");
        put(thread("runs", at(2), RUNNING, null, null, null));
        put(thread("runs", at(9003), RUNNING, null, null, null));
        store.commit();

        try (LuceneIndex files = LuceneIndex.saved(folder)) {
            assertThat(page(new ThreadIndex(files), ALL, null, 20).threads())
                    .extracting(HistoryThread::threadId)
                    .containsExactly("runs", "b", "f", "d", "a", "c", "ended", "e");
        }
        put(thread("cleared", at(3), RUNNING, null, null, null));
        store.clear();
        assertThat(index.count(ALL)).isZero();
    }

    @Test
    void moreRunningThreadsThanMayWaitAreAllListed() throws IOException {
        for (int i = 0; i <= LuceneIndex.WAITING_DOCUMENTS; i++) {
            put(thread("t" + i, at(i), RUNNING, null, null, null));
        }
        assertThat(index.count(ALL)).isEqualTo(7 + LuceneIndex.WAITING_DOCUMENTS);
    }

    private void put(HistoryThread thread) throws IOException {
        var entry = new ThreadIndex.Entry(new ListedThread(thread, null, null), Set.of());
        if (thread.status() == RUNNING) {
            index.putLater(thread.threadId(), () -> Optional.of(entry));
        } else {
            index.put(entry);
        }
    }

    private static ThreadFilter filter(
            ThreadStatus status, String host, String folder, String model, Instant since, Instant until) {
        return new ThreadFilter(
                status == null ? Set.of() : Set.of(status),
                host,
                folder,
                model,
                since,
                until,
                null,
                null,
                null,
                null,
                null,
                Map.of(),
                null);
    }
}
