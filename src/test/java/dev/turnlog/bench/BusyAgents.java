package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Agents that each append two lines a second to an open turn: a call, and then its output of 1 KB. The lines of a few are timed
 * until the API serves them. A thread's head is served only with its messages, so asking for that is enough.
 */
final class BusyAgents {
    private static final int TIMED = 5;

    private final List<Script> agents;
    private final Path home;
    private final Generator texts;
    private final Function<String, String> api;
    private final Map<String, Queue<Instant>> waiting = new ConcurrentHashMap<>();

    BusyAgents(int count, Path home, Generator texts, Function<String, String> api) {
        this.agents = IntStream.range(0, count)
                .mapToObj(n -> Script.legacy(800_000 + n).start().user("go"))
                .toList();
        this.home = home;
        this.texts = texts;
        this.api = api;
        IntStream.range(0, TIMED)
                .forEach(i -> waiting.put(agents.get(i * count / TIMED).id, new ConcurrentLinkedQueue<>()));
    }

    /** Returns the delays in seconds, in the order of arrival, once every timed line has arrived. */
    List<Double> run(int seconds) throws Exception {
        agents.forEach(agent -> agent.write(home));
        var writer = new FutureTask<>(() -> write(2 * seconds));
        new Thread(writer).start();
        var delays = new ArrayList<Double>();
        var nextLook = new HashMap<String, Instant>();
        while (!writer.isDone() || waiting.values().stream().anyMatch(lines -> !lines.isEmpty())) {
            waiting.forEach((id, lines) -> {
                Instant oldest = lines.peek();
                if (oldest == null || Instant.now().isBefore(nextLook.getOrDefault(id, oldest))) {
                    return;
                }
                Instant served = Instant.parse(Script.json(api.apply("/api/threads/" + id))
                        .path("updatedAt")
                        .asText(Script.START.toString()));
                Instant now = Instant.now();
                while (!lines.isEmpty() && !lines.peek().isAfter(served)) {
                    delays.add(Duration.between(lines.remove(), now).toMillis() / 1e3);
                }
                // Asking is load too. This measures to within a tenth, or 20 ms.
                nextLook.put(
                        id,
                        now.plusMillis(
                                Math.max(20, Duration.between(oldest, now).toMillis() / 10)));
            });
            Thread.sleep(5);
        }
        writer.get();
        for (String id : waiting.keySet()) {
            assertThat(Script.json(api.apply("/api/threads/" + id + "/messages"))
                            .findValues("callId"))
                    .hasSize(seconds);
        }
        return delays;
    }

    private Void write(int rounds) throws IOException {
        long start = System.nanoTime();
        for (long line = 0; line < (long) rounds * agents.size(); line++) {
            LockSupport.parkNanos(start + line * 500_000_000L / agents.size() - System.nanoTime());
            Script agent = agents.get((int) (line % agents.size()));
            long round = line / agents.size();
            Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
            agent.now = now.minusMillis(100);
            agent.lines.clear();
            if (round % 2 == 0) {
                agent.call("call" + round / 2, "{\"cmd\":\"make step" + round + "\"}");
            } else {
                agent.result("call" + round / 2, texts.text(1000, 0));
            }
            Files.write(agent.path(home), agent.bytes(), StandardOpenOption.APPEND);
            Optional.ofNullable(waiting.get(agent.id)).ifPresent(lines -> lines.add(now));
        }
        return null;
    }
}
