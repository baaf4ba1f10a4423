package dev.turnlog.ops;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.kafka.StoredSettings;
import dev.turnlog.model.Table;
import dev.turnlog.model.View;
import dev.turnlog.records.Control;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Rewrite;
import dev.turnlog.testing.Erasing;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("broker")
class RevisionsTest {
    private static final String COMMAND = "rm -rf /srv/prod-data";
    private static final String LONG = "long output ".repeat(2000);
    private final String secret = Secrets.of("github-token", 1).text();
    private final Script rollout = Script.legacy(1)
            .turn("first", "Done")
            .start()
            .user("clean up with " + secret)
            .call("c", COMMAND)
            .result("c", LONG + "exit 1 " + secret)
            .say("Gone")
            .complete()
            .start()
            .user("last")
            .call("d", "make");
    private Pipeline pipeline;
    private int saves;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws IOException {
        pipeline = new Pipeline(folder);
    }

    @AfterEach
    void stop() {
        pipeline.close();
    }

    private String original() {
        return new String(rollout.bytes(), UTF_8);
    }

    private void save(String text) throws IOException {
        Files.setLastModifiedTime(
                Script.write(rollout.path(pipeline.home), text.getBytes(UTF_8)),
                FileTime.from(Script.START.plusSeconds(++saves)));
        pipeline.backfill();
    }

    private List<Rewrite> rewrites() {
        return pipeline.reader.with(Table.ALL).read(rollout.id, Rewrite::of).orElseThrow();
    }

    private Export revision(int number) throws IOException {
        var text = new StringBuilder();
        Revision.of(pipeline.cluster, rollout.id, number)
                .read(
                        Table.IN_EXPORT,
                        thread -> text.append(Export.of(thread, View.CANONICAL).text()));
        return new Export(text.toString());
    }

    private void mask(boolean on) {
        StoredSettings.store(
                pipeline.cluster, pipeline.cluster.masker().setting().changed(!on, on, List.of()));
    }

    @Test
    void eachRewriteIsListedAndWhatStoodBeforeCanBeHadUntilTheThreadIsErased() throws Exception {
        Saved.of(rollout, "first", "Done").write(pipeline.snapshots);
        save(original());
        Export first = pipeline.export();
        String edited = original().replace(COMMAND, "ls");
        save(edited);
        Export second = pipeline.export();
        assertThat(second.text()).doesNotContain(COMMAND);
        save(edited.replace("exit 1", "exit 0"));
        save(edited.replace("exit 1", "exit 0")
                + new String(Script.legacy(1).say("More").lines.get(2), UTF_8));

        List<Rewrite> listed = rewrites();
        assertThat(listed)
                .extracting(Rewrite::host, Rewrite::time)
                .containsExactly(
                        tuple("host-a", Script.START.plusSeconds(2)), tuple("host-a", Script.START.plusSeconds(3)));
        assertThat(List.of(revision(1), revision(2))).containsExactly(first, second);
        assertThatThrownBy(() -> revision(3)).hasMessageEndingWith("has no revision 3; the last is 2");
        assertThat(new Metrics().totals(pipeline.cluster).scrape()).contains("\nturnlog_rewrites 2.0\n");

        pipeline.processing.request(Control.RebuildRequest.ALL);
        pipeline.drain();
        Script.legacy(2).turns("other").write(pipeline.home);
        pipeline.backfill();
        new Erasing(pipeline).run(Erasure.of(Script.id(2), Erasure.Reason.NAMED));
        assertThat(rewrites()).isEqualTo(listed);
        assertThat(revision(1)).isEqualTo(first);

        new Erasing(pipeline).run(Erasure.of(rollout.id, Erasure.Reason.NAMED));
        assertThatThrownBy(() -> revision(1)).hasMessageEndingWith("it was never rewritten");
    }

    @Test
    void aRevisionIsMaskedByTheRulesInForceAndAChangeOfMasksIsNoRewrite() throws IOException {
        mask(false);
        save(original());
        save(original().replace(COMMAND, "ls"));
        mask(true);
        pipeline.backfill();
        assertThat(pipeline.export().text()).doesNotContain(secret);
        assertThat(rewrites()).hasSize(1);
        assertThat(revision(1).text()).contains(COMMAND).doesNotContain(secret);
        Path home = folder.resolve("restored");
        Restore.thread(
                pipeline.cluster, rollout.id, rewrites().get(0), Map.of(Rules.CODEX, home), pipeline.notices::add);
        assertThat(rollout.path(home))
                .hasSize(rollout.bytes().length)
                .content()
                .contains(COMMAND)
                .doesNotContain(secret);
    }

    @Test
    void aRemovedTurnAndAForgedMaskAreRewrites() throws IOException {
        save(original());
        save(original().replace(COMMAND, "*".repeat(COMMAND.length())));
        assertThat(rewrites()).hasSize(1);
        rollout.lines.subList(1, 8).clear();
        save(original().replace(COMMAND, "*".repeat(COMMAND.length())));
        assertThat(rewrites()).hasSize(2);
    }

    @Test
    void aMigrationIsNoneThoughItDropsAnUndoneTurn() throws IOException {
        save(new String(Script.legacy(1).turns("a", "b").bytes(), UTF_8));
        save(new String(Script.paginated(1).turns("a", "c").bytes(), UTF_8));

        assertThat(pipeline.export().texts()).containsExactly("a", "A", "c", "C");
        assertThat(rewrites()).isEmpty();
    }

    @Test
    void whatTakesNothingBackIsNone() throws IOException {
        save(original() + "\0".repeat(300) + "\n");
        rollout.result("d", "made").say("Half way");
        IntStream.range(0, 20).forEach(i -> rollout.tool("e" + i, "x".repeat(900)));
        save(original());
        rollout.complete().rollBack(1).turns("again");
        save(original().replace("\n", "\r\n"));
        save(original().replace("\n", "\r\n").substring(0, 900));
        Script.continuing(rollout.id, Script.paginated(1), "{}")
                .reverted(9)
                .turns("reverted")
                .write(pipeline.home);
        pipeline.backfill();
        assertThat(pipeline.export().texts()).contains("reverted");
        assertThat(rewrites()).isEmpty();
    }
}
