package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.function.Function;
import java.util.function.IntConsumer;
import org.apache.kafka.common.utils.Utils;

/** What a turn costs the stream threads when cc-web saves a long thread at its start and at its end. */
final class SnapshotBenchmark extends Measuring {
    private static final int TURNS = 7;

    SnapshotBenchmark(Path work, Path home) throws IOException {
        super(work, home);
    }

    void run() throws Exception {
        for (int messages : new int[] {200, 20_000}) {
            Utils.delete(data.toFile());
            Path rollouts = work.resolve("saved" + messages);
            Path saves = work.resolve("saves" + messages);
            Script rollout = Script.legacy(700_000);
            var saved = new Saved(rollout.id);
            for (int n = 0; n < messages; n += 2) {
                prompt(rollout, saved);
                answer(rollout, saved);
            }
            rollout.write(rollouts);
            saved.write(saves);
            try (Launcher.Running run = turnlog.start(
                            "run", "--codex-home", rollouts, "--snapshots", saves, "--port", 0)
                    .awaitErr("Viewer at")) {
                Function<String, String> api = apiOf(run);
                IntConsumer awaitSaved = count -> Wait.until(() -> {
                    JsonNode head = Script.json(api.apply("/api/threads/" + rollout.id));
                    return head.path("messageCount").asInt() == count
                            && head.at("/merge/mode").asText().equals("merged")
                            && head.path("title")
                                    .asText()
                                    .equals(saved.json.path("title").asText());
                });
                awaitSaved.accept(messages);
                var costs = new ArrayList<Double>();
                for (int turn = 0; turn < TURNS; turn++) {
                    double before = streamSeconds(run);
                    prompt(rollout, saved);
                    saved.with("{'title':'Asked %d'}".formatted(turn)).write(saves);
                    rollout.append(rollouts);
                    awaitSaved.accept(messages + 2 * turn + 1);
                    answer(rollout, saved);
                    rollout.append(rollouts);
                    saved.with("{'title':'Answered %d'}".formatted(turn)).write(saves);
                    awaitSaved.accept(messages + 2 * turn + 2);
                    costs.add(streamSeconds(run) - before);
                }
                report(
                        "a turn with two saves at " + messages + " messages",
                        "%.2f s of the stream threads; the first %.2f s (%.1f MB a save)",
                        percentile(costs, 0.5),
                        costs.get(0),
                        saved.bytes().length / 1e6);
                assertThat(run.stop()).isZero();
            }
        }
    }

    private void prompt(Script rollout, Saved saved) {
        String text = generator.text(80, 1);
        rollout.start().user(text);
        saved.add("user", text, "{'timestamp':'%s'}".formatted(rollout.now));
    }

    private void answer(Script rollout, Saved saved) {
        String text = generator.text(300, 0.8);
        rollout.say(text).tokens(2000).complete();
        saved.add("assistant", text, "{'timestamp':'%s'}".formatted(rollout.now));
    }

    /** Linux keeps only the start of a thread's name, which for those of Streams is the application's id. */
    private static double streamSeconds(Launcher.Running run) throws IOException {
        double seconds = 0;
        for (File task : new File("/proc/" + run.process().pid() + "/task").listFiles()) {
            try {
                if (Files.readString(task.toPath().resolve("comm")).startsWith("turnlog.proc")) {
                    seconds += Long.parseLong(Files.readString(task.toPath().resolve("schedstat"))
                                    .split(" ", 2)[0])
                            / 1e9;
                }
            } catch (NoSuchFileException ended) {
                // The stream threads do not end.
            }
        }
        assertThat(seconds).isPositive();
        return seconds;
    }
}
