package dev.turnlog.ingest.ship;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.View;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions that open alike reach a running shipper in any order, and in pieces. */
class UnmarkedForksTest {
    @TempDir
    static Path folder;

    private static Pipeline pipeline;
    private static Path home;

    @BeforeAll
    static void start() throws IOException {
        pipeline = new Pipeline(folder);
        home = Files.createDirectories(folder.resolve("claude-home/projects")).getParent();
        pipeline.follow(Rules.foldersIn(folder));
    }

    @AfterAll
    static void stop() {
        pipeline.close();
    }

    private static Export settled() {
        Export expected = Rules.of(Rules.foldersIn(folder), View.CANONICAL);
        Wait.untilAsserted(() -> assertThat(pipeline.export()).isEqualTo(expected));
        return expected;
    }

    private static Export write(ClaudeScript script, int lines) {
        var bytes = new ByteArrayOutputStream();
        script.lines.subList(0, lines).forEach(bytes::writeBytes);
        Script.write(script.path(home), bytes.toByteArray());
        return settled();
    }

    @Test
    void aForkWhoseOriginComesLaterIsSettledAgain() {
        ClaudeScript origin = new ClaudeScript(1).turn("a", "A");
        ClaudeScript fork = new ClaudeScript(2).copying(origin).turn("b", "B");
        assertThat(write(fork, 4).only(fork.id).inputTokens()).isEqualTo(2 * 1103);
        Export after = write(origin, 2).only(fork.id);
        assertThat(after.thread().path("forkedFrom").asText()).isEqualTo(origin.id);
        assertThat(after.inputTokens()).isEqualTo(1103);
    }

    @Test
    void anOriginThatAHalfWrittenCopyMadeLookLikeAForkIsOneNoLonger() {
        ClaudeScript origin = new ClaudeScript(3).turn("a", "A").turn("b", "B");
        ClaudeScript fork = new ClaudeScript(4).copying(origin).turn("c", "C");
        write(origin, 4);
        assertThat(write(fork, 2).only(origin.id).thread().path("forkedFrom").asText())
                .isEqualTo(fork.id);
        Export after = write(fork, 6).only(origin.id);
        assertThat(after.thread().path("forkedFrom").isNull()).isTrue();
        assertThat(after.inputTokens()).isEqualTo(2 * 1103);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aFamilyEndsAlikeWhateverTheOrderOfItsLines(int seed) {
        var random = new Random(seed);
        var family = new ArrayList<>(List.of(new ClaudeScript(10 * seed).turn("a", "A")));
        for (int n = 1; n < 4; n++) {
            ClaudeScript origin = family.get(random.nextInt(n));
            ClaudeScript fork = new ClaudeScript(10 * seed + n).copying(origin).turn("fork " + n, "F");
            if (random.nextBoolean()) {
                origin.now = fork.now;
                origin.turn("on " + n, "O");
            }
            family.add(fork);
        }
        var written = new HashMap<ClaudeScript, Integer>();
        while (!family.isEmpty()) {
            ClaudeScript next = family.get(random.nextInt(family.size()));
            int lines = Math.min(next.lines.size(), written.merge(next, 1 + random.nextInt(4), Integer::sum));
            write(next, lines);
            family.removeIf(script -> script == next && lines == next.lines.size());
        }
    }
}
