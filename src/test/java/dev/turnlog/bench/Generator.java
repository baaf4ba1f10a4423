package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Json;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A seeded Codex home with the measured shape of real rollouts. Its texts are stretches of this project's source. */
final class Generator {
    private final Random random = new Random(1);
    private final String source;

    Generator() throws IOException {
        var all = new StringBuilder();
        try (Stream<Path> files = Files.walk(Path.of("src/main/java"))) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                all.append(Files.readString(file).replaceAll("[^\\n -~]", "?"));
            }
        }
        source = all.toString();
    }

    private int amount(double median, double spread, int most) {
        return (int) Math.min(most, 1 + median * Math.exp(spread * random.nextGaussian()));
    }

    String text(double median, double spread) {
        int length = amount(median, spread, 126_000);
        int start = random.nextInt(source.length() - length);
        return "x" + source.substring(start, start + length);
    }

    /** Writes threads until the home has that size, and what a reader must find in it as totals.json. */
    void home(Path home, long bytes, int turnsEach, int callsEach) throws IOException {
        long[] totals = new long[5];
        while (totals[0] < bytes) {
            var rollout = new Script(
                    Script.id((int) ++totals[1]),
                    false,
                    "{'originator':'bench','cli_version':'0.145.0','source':'cli'}");
            // An hour apart, so that a thread's age says nothing of its size.
            rollout.now = Script.START.minus(Duration.ofHours(totals[1]));
            for (int turn = turnsEach > 0 ? turnsEach : amount(3, 0.9, 60); turn > 0; turn--) {
                rollout.start().user(text(300, 1));
                for (int call = callsEach > 0 ? callsEach : amount(10, 1, 102); call > 0; call--) {
                    totals[4] += step(rollout, "call_" + ++totals[3]);
                }
                rollout.say(text(600, 0.8)).tokens(2000).complete();
                totals[2] += 2;
            }
            totals[0] += Files.size(rollout.write(home));
        }
        Files.writeString(
                home.resolve("totals.json"),
                "{\"bytes\":%d,\"threads\":%d,\"messages\":%d,\"tools\":%d,\"outputChars\":%d}"
                        .formatted(LongStream.of(totals).boxed().toArray()));
    }

    /** Adds a turn, and returns how many lines the file has after each of the writes in which an agent would add it. */
    List<Integer> turn(Script rollout) {
        var writes = new ArrayList<>(List.of(rollout.start(new UUID(random.nextLong(), random.nextLong()).toString())
                .line("turn_context", "{'cwd':'/work/app','model':'gpt-5.5'}")
                .user(text(300, 1))
                .lines
                .size()));
        for (int call = amount(10, 1, 102); call > 0; call--) {
            step(rollout, "call_" + Long.toHexString(random.nextLong()));
            // The result and the count of tokens come later than the call.
            writes.addAll(List.of(rollout.lines.size() - 2, rollout.lines.size()));
        }
        writes.add(rollout.say(text(600, 0.8)).tokens(2000).complete().lines.size());
        return writes;
    }

    private int step(Script rollout, String callId) {
        if (random.nextDouble() < 0.7) {
            String thought = text(120, 0.6);
            byte[] cipher = new byte[amount(1300, 0.8, 30_000)];
            random.nextBytes(cipher);
            ObjectNode item = Json.object()
                    .put("type", "reasoning")
                    .put("encrypted_content", Base64.getUrlEncoder().encodeToString(cipher));
            item.putArray("summary").addObject().put("type", "summary_text").put("text", thought);
            rollout.line(
                            "event_msg",
                            Json.object().put("type", "agent_reasoning").put("text", thought))
                    .line("response_item", item);
        }
        if (random.nextDouble() < 0.15) {
            rollout.say(text(150, 0.5));
        }
        String output = text(750, 1.4);
        rollout.call(callId, Json.object().put("cmd", text(120, 1.2)).toString())
                .result(callId, output)
                .tokens(2000);
        return output.length();
    }

    /** Holds a set of topics against a home's totals. */
    static void check(Path home, Path export) throws IOException {
        long[] found = new long[4];
        try (Stream<String> lines = Files.lines(export)) {
            lines.map(Script::json).forEach(line -> {
                found[line.has("parts") ? 1 : 0]++;
                line.path("parts")
                        .valueStream()
                        .filter(part -> part.has("callId"))
                        .forEach(tool -> {
                            found[2]++;
                            found[3] +=
                                    tool.path("output").asText().codePoints().count();
                        });
            });
        }
        JsonNode totals = Script.json(Files.readString(home.resolve("totals.json")));
        assertThat(found)
                .containsExactly(Stream.of("threads", "messages", "tools", "outputChars")
                        .mapToLong(name -> totals.path(name).asLong())
                        .toArray());
        Files.delete(export);
    }

    /**
     * A Claude Code home with the same turns and calls. As in recordings of 2.1.358, each session opens with about 150 KB of Claude Code's own
     * prompts, and each result is written three times: as a block, in a field beside it, and in the record of the next request.
     */
    void claudeHome(Path home, long bytes) throws IOException {
        String ownPrompts = text(40_000, 0);
        for (long written = 0, number = 1; written < bytes; number++) {
            var session = new ClaudeScript((int) number);
            session.now = Script.START.minus(Duration.ofHours(number));
            for (int turn = amount(3, 0.9, 60), call = 0; turn > 0; turn--) {
                session.user(text(300, 1));
                for (int part = session.lines.size(); part <= 4; part++) {
                    session.line(Json.object()
                            .put("type", "attachment")
                            .set(
                                    "attachment",
                                    Json.object().put("type", "prompt_snapshot").put("systemPrompt", ownPrompts)));
                }
                for (int left = amount(10, 1, 102); left > 0; left--) {
                    String output = text(900, 1.3);
                    session.bash("toolu_" + ++call, text(120, 0.8))
                            .result(
                                    "toolu_" + call,
                                    output,
                                    false,
                                    Json.object()
                                            .set("toolUseResult", Json.object().put("stdout", output)))
                            .raw(Json.object()
                                    .put("type", "api-request-blob")
                                    .set("message", Json.object().put("content", output)));
                }
                session.say(text(600, 0.8), "end_turn");
            }
            written += Files.size(session.write(home));
        }
    }
}
