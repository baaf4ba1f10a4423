package dev.turnlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Limits;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The sizes on public record, in the launcher's own heap, on one partition of a broker with default limits. */
@Tag("large")
class LargeInputsIT {
    @TempDir
    Path folder;

    private Launcher.Running backfillAndExport(Object... exportArguments) {
        var turnlog = new Launcher(folder).with("TURNLOG_JAVA_OPTS", "").with("TURNLOG_PARTITIONS", 1);
        turnlog.ok(
                "backfill",
                "--codex-home",
                folder.resolve("home"),
                "--snapshots",
                Script.write(folder.resolve("snapshots/none"), new byte[0]).getParent());
        return turnlog.ok(Stream.concat(Stream.of("export"), Arrays.stream(exportArguments))
                .toArray());
    }

    private static String noise(int seed, int chars) {
        byte[] bytes = new byte[chars / 4 * 3];
        new Random(seed).nextBytes(bytes);
        return Base64.getEncoder().encodeToString(bytes);
    }

    @Test
    void hugeLinesTurnsThreadsAndSnapshotsArriveTogetherWithNothingCut() throws IOException {
        Path home = folder.resolve("home");
        String image =
                "{'type':'message','role':'user','content':[{'type':'input_image','image_url':'data:image/png;base64,%s'}]}"
                        .formatted(noise(1, 2 << 20));
        for (int n = 1; n <= 2; n++) {
            Script.legacy(n)
                    .start()
                    .user("中" + noise(n, 8_000_000))
                    .tool("big", "文" + noise(n + 2, 20_000_000))
                    .line(
                            "compacted",
                            "{'replacement_history':[%s]}".formatted(String.join(",", Collections.nCopies(33, image))))
                    .say("Done")
                    .complete()
                    .write(home);
        }
        Script calls = Script.legacy(3).start().user("go");
        IntStream.range(0, 5000).forEach(i -> calls.tool("c" + i, noise(i, 4000)));
        calls.complete().write(home);
        Script longest = Script.legacy(4);
        var saved = new Saved(longest.id);
        for (int i = 0; i < 25_000; i++) {
            longest.turn("prompt " + i, "Answer " + i);
            if (i >= 5000) {
                saved.add("user", "prompt " + i, "{}").add("assistant", "Answer " + i + noise(i, 2500), "{}");
            }
        }
        longest.write(home);
        assertThat(Files.size(saved.write(folder.resolve("snapshots")))).isGreaterThan(50_000_000);

        List<JsonNode> lines = backfillAndExport().export().lines("");
        for (int n = 1; n <= 2; n++) {
            assertThat(lines.get(3 * n - 2).path("text").asText().equals("中" + noise(n, 8_000_000)))
                    .isTrue();
            assertThat(lines.get(3 * n - 1).at("/parts/0/output").asText().equals("文" + noise(n + 2, 20_000_000)))
                    .isTrue();
        }
        assertThat(IntStream.range(0, 5000))
                .allMatch(i -> lines.get(8)
                        .path("parts")
                        .get(i)
                        .path("output")
                        .asText()
                        .equals(noise(i, 4000)));
        assertThat(lines.get(9).at("/merge/earlier").asInt()).isEqualTo(10_000);
        assertThat(lines)
                .hasSize(10 + 50_000)
                .filteredOn(line -> line.has("warnings"))
                .allMatch(line -> line.path("warnings").isEmpty());
        assertThat(lines.get(lines.size() - 1).path("text").asText()).isEqualTo("Answer 24999" + noise(24_999, 2500));
    }

    @Test
    void aFileOfFiveGigabytesHasOffsetsPastThirtyTwoBits() throws IOException {
        Script rollout = Script.legacy(1);
        Path file = rollout.write(folder.resolve("home"));
        byte[] bulk = ("{\"type\":\"response_item\",\"payload\":{\"type\":\"reasoning\",\"encrypted_content\":\""
                        + noise(1, 400).repeat(500) + "\"}}\n")
                .getBytes(UTF_8);
        int turns = 0;
        long tornAt;
        try (FileChannel out = FileChannel.open(file, StandardOpenOption.APPEND)) {
            for (; out.size() < 5_000_000_000L; turns++) {
                rollout.lines.clear();
                rollout.start()
                        .user("prompt " + turns)
                        .tool("c", noise(turns, 400).repeat(100))
                        .lines
                        .add(bulk);
                out.write(ByteBuffer.wrap(rollout.say("Answer").complete().bytes()));
            }
            tornAt = out.size();
            out.write(ByteBuffer.wrap("{torn\n".getBytes(UTF_8)));
        }
        try (Stream<String> lines = Files.lines(backfillAndExport().outFile())) {
            Iterator<String> each = lines.iterator();
            assertThat(Script.json(each.next()).at("/warnings/0/detail").asText())
                    .contains("bytes " + tornAt + " to");
            for (int turn = 0; turn < turns; turn++) {
                assertThat(Script.json(each.next()).path("text").asText()).isEqualTo("prompt " + turn);
                assertThat(Script.json(each.next()).at("/parts/0/output").asText())
                        .isEqualTo(noise(turn, 400).repeat(100));
            }
            assertThat(each.hasNext()).isFalse();
        }
    }

    @Test
    void aShipperTakesTwentyThousandFilesAndALargeSnapshotInItsSmallHeap() throws Exception {
        try (var pipeline = new Pipeline(folder)) {
            IntStream.range(0, 20_000).forEach(n -> Script.legacy(n).turns("a").write(pipeline.home));
            var saved = new Saved(Script.id(1));
            IntStream.range(0, 10).forEach(i -> saved.add("user", noise(i, 5_000_000), "{}"));
            saved.write(pipeline.snapshots);
            var turnlog = new Launcher(folder);
            Object[] ship =
                    pipeline.with("ship", "--once", "--codex-home", pipeline.home, "--snapshots", pipeline.snapshots);
            turnlog.ok(ship);
            pipeline.drain();
            assertThat(turnlog.ok(ship).err()).contains("20,000 rollouts, 1 snapshot; 0.0 kB sent");
            assertThat(turnlog.ok(pipeline.with("export")).export().lines("message"))
                    .hasSize(2 * 19_999 + 10);
        }
    }

    @Test
    void aHomeOfTwentyThousandFilesIsBackfilled() {
        IntStream.range(0, 20_000).forEach(n -> Script.paginated(n).turns("a").write(folder.resolve("home")));
        assertThat(backfillAndExport().export().lines("message")).hasSize(40_000);
    }

    @Test
    void inputPastALimitIsADeadLetterByReferenceAndStopsNothing() throws IOException {
        Script rollout =
                Script.legacy(1).turns("a").raw("{\"type\":\"compacted\",\"payload\":{\"replacement_history\":\"");
        rollout.lines.addAll(Collections.nCopies(257, "A".repeat(1 << 20).getBytes(UTF_8)));
        rollout.raw("\"}}\n")
                .raw("{\"payload\":{\"content\":" + "[".repeat(600_000) + "\n")
                .start()
                .result("c", "x".repeat(Limits.KEPT_CHARS))
                .turns("b")
                .write(folder.resolve("home"));
        try (var huge = new RandomAccessFile(
                Script.write(folder.resolve("snapshots/huge.json"), new byte[0]).toFile(), "rw")) {
            huge.setLength(Limits.SNAPSHOT_BYTES + 1L);
        }
        assertThat(backfillAndExport().export().texts()).containsExactly("a", "A", "b", "B");
        var turnlog = new Launcher(folder);
        List<JsonNode> letters = turnlog.ok("dead-letters", "--json").export().lines("");
        assertThat(letters)
                .extracting(letter -> letter.path("cause").asText().substring(0, 11))
                .containsExactlyInAnyOrder("larger than", "the line is", "past the li", "more than 5");
        JsonNode nested = letters.stream()
                .filter(letter -> letter.path("cause").asText().startsWith("past"))
                .findFirst()
                .orElseThrow();
        assertThat(turnlog.ok("dead-letters", "--bytes", nested.path("id").asText())
                        .out())
                .isEqualTo("{\"payload\":{\"content\":" + "[".repeat(600_000) + "\n");
    }
}
