package dev.turnlog.viewer;

import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Threads as uneven as real ones. */
final class Threads {
    private Threads() {}

    static String lines(String label, int count) {
        return IntStream.range(0, count).mapToObj(i -> label + " line " + i).collect(Collectors.joining("\n"));
    }

    /** Prompt i has the id c and i, and turn t and i + 1. An answer has from one line to 300, and every 25th turn 200 calls. */
    static Script uneven(int number, int turns) {
        var random = new Random(number);
        Script rollout = Script.legacy(number);
        for (int i = 0; i < turns; i++) {
            rollout.start().user("prompt " + i, "c" + i);
            int calls = i % 25 == 7 ? 200 : random.nextInt(3);
            for (int call = 0; call < calls; call++) {
                command(rollout, "k" + i + "-" + call, "make step" + call, 0, lines("output", 1 + random.nextInt(30)));
            }
            rollout.say(lines("answer " + i, new int[] {1, 1, 2, 8, 40, 300}[random.nextInt(6)]))
                    .tokens(1000)
                    .complete();
        }
        return rollout;
    }

    static Script begin(Script rollout, String callId, String command) {
        return function(
                rollout,
                callId,
                "exec_command",
                Script.json("{}").put("cmd", command).put("yield_time_ms", 300).toString());
    }

    static Script function(Script rollout, String callId, String name, String arguments) {
        return rollout.line(
                "response_item",
                Script.json("{'type':'function_call'}")
                        .put("name", name)
                        .put("arguments", arguments)
                        .put("call_id", callId));
    }

    static Script command(Script rollout, String callId, String command, int exitCode, String output) {
        return begin(rollout, callId, command)
                .result(
                        callId,
                        "Chunk ID: 5658fd\nWall time: 2.5000 seconds\nProcess exited with code " + exitCode
                                + "\nOutput:\n" + output);
    }

    static Script script(Script rollout, String callId, String source, String output) {
        return rollout.line(
                        "response_item",
                        Script.json("{'type':'custom_tool_call','name':'exec'}")
                                .put("input", source)
                                .put("call_id", callId))
                .result(callId, "Script completed\nWall time 0.1 seconds\nOutput:\n" + output);
    }

    static Script fail(Script rollout, String reason) {
        return rollout.event("{'type':'task_complete','error':{'message':'%s'}}".formatted(reason));
    }

    static Script startingAt(Instant time, int number, String header) {
        var rollout = new Script(Script.id(number), false, header);
        rollout.now = time;
        return rollout;
    }

    /** Copies a recording of the real Codex into a home, and returns the id of its first thread. */
    static String recorded(String name, Path home) throws IOException {
        List<Path> rollouts;
        try (Stream<Path> files = Files.walk(Path.of("src/test/resources/corpus", name))) {
            rollouts = files.filter(file -> file.getFileName().toString().startsWith("rollout-"))
                    .sorted(Comparator.comparing(Path::getFileName))
                    .toList();
        }
        for (Path file : rollouts) {
            Script.write(home.resolve("sessions/recorded").resolve(file.getFileName()), Files.readAllBytes(file));
        }
        return rollouts.get(0).getFileName().toString().replaceAll(".*-(.{36})\\.jsonl", "$1");
    }
}
