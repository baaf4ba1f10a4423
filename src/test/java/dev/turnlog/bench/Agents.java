package dev.turnlog.bench;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Message;
import dev.turnlog.records.Part;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;

/** 200 agents that each append two lines a second, and a plain {@code read_committed} consumer that times them. */
final class Agents implements AutoCloseable {
    private static final int AGENTS = 200;
    private static final int TURN_LINES = 65;

    private final List<Double> millis = Collections.synchronizedList(new ArrayList<>());
    private final Map<String, ConcurrentSkipListMap<Integer, Long>> waiting = new ConcurrentHashMap<>();
    private final ExecutorService threads = Executors.newFixedThreadPool(2);
    private final List<Future<?>> work = new ArrayList<>();
    private volatile boolean stop;

    Agents(Path home, Cluster cluster, Generator texts) {
        work.add(threads.submit(() -> consume(cluster)));
        work.add(threads.submit(() -> write(home, texts)));
    }

    private Void write(Path home, Generator texts) throws IOException {
        List<Script> agents = IntStream.range(0, AGENTS)
                .mapToObj(n -> Script.legacy(900_000 + n).start().user("go"))
                .toList();
        agents.forEach(agent -> agent.write(home));
        long start = System.nanoTime();
        for (int line = 0; !stop; line++) {
            LockSupport.parkNanos(start + line * 500_000_000L / AGENTS - System.nanoTime());
            Script agent = agents.get(line % AGENTS);
            agent.lines.clear();
            if ((line / AGENTS + line % AGENTS) % TURN_LINES == 0) {
                agent.complete().start().user("go on");
            }
            byte[] bytes =
                    agent.call(Integer.toString(line), texts.text(500, 1.2)).bytes();
            waiting.computeIfAbsent(agent.id, id -> new ConcurrentSkipListMap<>())
                    .put(line, System.nanoTime());
            Files.write(agent.path(home), bytes, StandardOpenOption.APPEND);
        }
        return null;
    }

    private void consume(Cluster cluster) {
        try (KafkaConsumer<String, byte[]> consumer = cluster.consumer(Map.of())) {
            consumer.assign(cluster.partitions(Topic.HISTORY));
            while (!stop) {
                for (ConsumerRecord<String, byte[]> record : consumer.poll(Duration.ofMillis(100))) {
                    ConcurrentSkipListMap<Integer, Long> lines = waiting.get(Keys.threadOf(record.key()));
                    if (lines != null && record.key().contains("/native:")) {
                        List<Part> parts = Codec.decode(record.value(), Message.class)
                                .body()
                                .parts();
                        Map<Integer, Long> arrived = lines.headMap(
                                Integer.parseInt(((Part.Tool) parts.get(parts.size() - 1)).callId()), true);
                        arrived.values().forEach(written -> millis.add((System.nanoTime() - written) / 1e6));
                        arrived.clear();
                    }
                }
            }
        }
    }

    /** The delays of the lines that have arrived since the last call. */
    List<Double> take() {
        synchronized (millis) {
            List<Double> taken = List.copyOf(millis);
            millis.clear();
            return taken;
        }
    }

    /** Fails if a line is lost. */
    void awaitAllWritten() {
        long now = System.nanoTime();
        Wait.until(() -> waiting.values().stream()
                .flatMap(lines -> lines.values().stream())
                .noneMatch(written -> written < now));
    }

    @Override
    public void close() throws InterruptedException, ExecutionException {
        stop = true;
        threads.shutdown();
        for (Future<?> each : work) {
            each.get();
        }
    }
}
