package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Script;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Times the lines of a few writing agents until the API serves them. A thread's head is served only with its messages, so asking
 * for that is enough.
 */
final class BusyAgents {
    private static final int TIMED = 20;

    private final WritingAgents agents;
    private final Function<String, String> api;
    private final Map<String, Queue<Instant>> waiting = new ConcurrentHashMap<>();

    BusyAgents(WritingAgents agents, Function<String, String> api) {
        this.agents = agents;
        this.api = api;
        IntStream.range(0, TIMED)
                .forEach(i -> waiting.put(
                        agents.scripts.get(i * (agents.scripts.size() - 1) / TIMED).id, new ConcurrentLinkedQueue<>()));
    }

    /** Returns the delays in seconds, in the order of arrival, once every timed line has arrived. */
    List<Double> run(int seconds) throws Exception {
        var writer = new FutureTask<Void>(() -> {
            agents.write(
                    seconds, (id, time) -> Optional.ofNullable(waiting.get(id)).ifPresent(lines -> lines.add(time)));
            return null;
        });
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
                    .hasSize(agents.callsIn(seconds));
        }
        return delays;
    }
}
