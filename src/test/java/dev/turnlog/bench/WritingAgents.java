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
import java.util.stream.IntStream;

/** Agents that each append two lines a second to an open turn: a call, and then its output of 1 KB. */
final class WritingAgents {
    final List<Script> scripts;
    private final Path home;
    private final Generator texts;

    WritingAgents(int first, int count, Path home, Generator texts) {
        this.scripts = IntStream.range(first, first + count)
                .mapToObj(n -> Script.legacy(n).start().user("go"))
                .toList();
        this.home = home;
        this.texts = texts;
    }

    /** Tells of each line once it is written, with its thread and its time. */
    void write(int seconds, BiConsumer<String, Instant> written) throws IOException {
        scripts.forEach(agent -> agent.write(home));
        long start = System.nanoTime();
        for (long line = 0; line < 2L * seconds * scripts.size(); line++) {
            LockSupport.parkNanos(start + line * 500_000_000L / scripts.size() - System.nanoTime());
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
            append(agent);
            written.accept(agent.id, now);
        }
    }

    void complete() throws IOException {
        for (Script agent : scripts) {
            agent.lines.clear();
            append(agent.complete());
        }
    }

    private void append(Script agent) throws IOException {
        Files.write(agent.path(home), agent.bytes(), StandardOpenOption.APPEND);
    }
}
