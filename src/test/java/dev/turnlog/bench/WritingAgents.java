package dev.turnlog.bench;

import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Agents that each append lines to an open turn: a call, and then its output of 1 KB. */
final class WritingAgents {
    final List<Script> scripts;
    private final IntFunction<Path> homes;
    private final double secondsPerLine;
    private final Generator texts;

    /** Two lines a second each. */
    WritingAgents(int first, int count, Path home, Generator texts) {
        this(first, count, agent -> home, texts, 0.5);
    }

    WritingAgents(int first, int count, IntFunction<Path> homes, Generator texts, double secondsPerLine) {
        this.scripts = IntStream.range(first, first + count)
                .mapToObj(n -> Script.legacy(n).start().user("go"))
                .toList();
        this.homes = homes;
        this.secondsPerLine = secondsPerLine;
        this.texts = texts;
    }

    /** Tells of each line once it is written, with its thread and its time. */
    void write(int seconds, BiConsumer<String, Instant> written) throws IOException {
        IntStream.range(0, scripts.size()).forEach(agent -> scripts.get(agent).write(homes.apply(agent)));
        long start = System.nanoTime();
        for (long line = 0; line < 2L * callsIn(seconds) * scripts.size(); line++) {
            LockSupport.parkNanos(start + (long) (line * secondsPerLine * 1e9 / scripts.size()) - System.nanoTime());
            Script agent = scripts.get((int) (line % scripts.size()));
            long round = line / scripts.size();
            Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            agent.now = now.minusMillis(100);
            agent.lines.clear();
            if (round % 2 == 0) {
                agent.call("call" + round / 2, "{\"cmd\":\"make step" + round + "\"}");
            } else {
                agent.result("call" + round / 2, texts.text(1000, 0));
            }
            append((int) (line % scripts.size()));
            written.accept(agent.id, now);
        }
    }

    int callsIn(int seconds) {
        return (int) (seconds / secondsPerLine / 2);
    }

    void complete() throws IOException {
        for (int agent = 0; agent < scripts.size(); agent++) {
            scripts.get(agent).lines.clear();
            scripts.get(agent).complete();
            append(agent);
        }
    }

    private void append(int agent) throws IOException {
        Files.write(
                scripts.get(agent).path(homes.apply(agent)), scripts.get(agent).bytes(), StandardOpenOption.APPEND);
    }
}
