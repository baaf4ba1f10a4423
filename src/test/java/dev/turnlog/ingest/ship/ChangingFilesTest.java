package dev.turnlog.ingest.ship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.kafka.TopicScan;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Files that change in other ways than by growing, under a shipper that follows them. */
class ChangingFilesTest {
    @TempDir
    static Path folder;

    private static Pipeline pipeline;

    @BeforeAll
    static void start() throws IOException {
        pipeline = new Pipeline(folder);
        pipeline.follow(pipeline.folders());
    }

    @AfterAll
    static void stop() {
        pipeline.close();
    }

    private static Script shipped(Script rollout) {
        rollout.write(pipeline.home);
        pipeline.awaitFiles();
        return rollout;
    }

    /** Writes over a file from its start without cutting it first, so that no look at it finds it shorter. */
    private static void overwrite(Script rollout) throws IOException {
        Files.write(rollout.path(pipeline.home), rollout.bytes(), StandardOpenOption.WRITE);
    }

    @Test
    void aTailOfNulBytesGivesWayToRealLines() throws IOException {
        Script rollout = Script.legacy(1).turns("a");
        Script.write(rollout.path(pipeline.home), Arrays.copyOf(rollout.bytes(), 100_000));
        pipeline.awaitFiles();
        rollout.turns("b").write(pipeline.home);
        assertThat(pipeline.awaitFiles().only(rollout.id).texts()).containsExactly("a", "A", "b", "B");
    }

    @Test
    void aFileThatIsCutShortKeepsItsLinesUntilItGrowsWithOthers() throws Exception {
        shipped(Script.legacy(2).turns("a", "b", "c"));
        Script cut = Script.legacy(2).turns("a");
        cut.write(pipeline.home);
        Wait.until(() -> TopicScan.table(
                                pipeline.cluster,
                                Topic.RECEIPTS,
                                (key, value) -> key.matches(cut.id + "/\\w{16}") ? key : null)
                        .size()
                == 2);
        assertThat(pipeline.export().only(cut.id).texts()).hasSize(6);
        cut.turns("d").append(pipeline.home);
        assertThat(pipeline.awaitFiles().only(cut.id).texts()).containsExactly("a", "A", "d", "D");
    }

    @Test
    void textThatIsOverwrittenIsFollowedWhetherOrNotTheFileAlsoGrows() throws IOException {
        shipped(Script.legacy(3).turns("one", "b", "c"));
        for (String word : List.of("two", "six", "one")) {
            overwrite(Script.legacy(3).turns(word, "b", "c"));
            assertThat(pipeline.awaitFiles().only(Script.id(3)).texts()).startsWith(word);
        }
        overwrite(Script.legacy(3).turns("ten", "b", "c", "d"));
        assertThat(pipeline.awaitFiles().only(Script.id(3)).texts())
                .startsWith("ten")
                .endsWith("D");
    }

    @Test
    void aForkFollowsTheFileThatItContinuesWhenThatIsRewritten() throws IOException {
        Script base = shipped(Script.paginated(4).turns("one"));
        Script fork = shipped(Script.continuing(Script.id(5), base, "{'forked_from_id':'%s'}".formatted(base.id))
                .turns("b"));
        overwrite(Script.paginated(4).turns("two"));
        assertThat(pipeline.awaitFiles().only(fork.id).texts()).containsExactly("two", "TWO", "b", "B");
    }

    @Test
    void aFifoInAFilesPlaceIsNamedAndStopsNothing() throws Exception {
        Script rollout = shipped(Script.legacy(6).turns("a"));
        Path fifo = folder.resolve("fifo");
        assertThat(new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor())
                .isZero();
        Files.move(fifo, rollout.path(pipeline.home), StandardCopyOption.ATOMIC_MOVE);
        Script.legacy(7).turns("other").write(pipeline.home);
        Wait.until(() -> pipeline.export().texts().contains("OTHER"));
        Wait.untilAsserted(
                () -> assertThat(pipeline.notices).contains(rollout.path(pipeline.home) + ": not a regular file"));
        Files.delete(rollout.path(pipeline.home));
        shipped(rollout.turns("b"));
        Wait.untilAsserted(() -> assertThat(TopicScan.table(pipeline.cluster, Topic.DEAD_LETTERS, (key, value) -> true))
                .isEmpty());
    }
}
