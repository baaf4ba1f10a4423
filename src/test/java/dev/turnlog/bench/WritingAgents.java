package dev.turnlog.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.testing.Script;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;

/** Agents at the pace of published rollouts: a write in five seconds, at random times, which comes to half a line a second. */
final class WritingAgents {
    private static final double WRITES_A_SECOND = 0.21;

    /** The writes of so many agents are timed. */
    private static final int TIMED = 25;

    private final List<Write> writes = new ArrayList<>();
    private final Set<String> timed = new HashSet<>();

    /** @param time that of its last line */
    private record Write(double second, String threadId, Path file, ByteBuffer bytes, int lines, Instant time) {}

    private record Awaited(Write write, long writtenNanos) {}

    /** Writes each agent's start, which ends in the middle of a turn, and plans the rest, so that playing it costs little. */
    WritingAgents(int first, int count, IntFunction<Path> homes, Generator generator, double seconds, Instant start) {
        var random = new Random(first);
        for (int agent = 0; agent < count; agent++) {
            Script script = Script.legacy(first + agent);
            script.now = start;
            var ends = new ArrayDeque<Integer>();
            IntSupplier nextEnd = () -> {
                if (ends.isEmpty()) {
                    ends.addAll(generator.turn(script));
                }
                return ends.remove();
            };
            int done = IntStream.generate(nextEnd)
                    .limit(1 + random.nextInt(15))
                    .max()
                    .orElseThrow();
            Path file = Script.write(script.path(homes.apply(agent)), joined(script.lines.subList(0, done)));
            for (double at = random.nextExponential() / WRITES_A_SECOND;
                    at < seconds;
                    at += random.nextExponential() / WRITES_A_SECOND) {
                List<byte[]> lines = new ArrayList<>();
                for (int end = nextEnd.getAsInt(); done < end; done++) {
                    lines.add(script.lines.get(done));
                }
                Instant time = Instant.parse(Script.json(new String(lines.get(lines.size() - 1), UTF_8))
                        .path("timestamp")
                        .asText());
                writes.add(new Write(at, script.id, file, ByteBuffer.wrap(joined(lines)), lines.size(), time));
            }
            if (agent % Math.max(1, count / TIMED) == 0) {
                timed.add(script.id);
            }
        }
        writes.sort(Comparator.comparingDouble(Write::second));
    }

    WritingAgents(int first, int count, Path home, Generator generator, double seconds) {
        this(first, count, agent -> home, generator, seconds, Script.START);
    }

    private static byte[] joined(List<byte[]> lines) {
        var all = new ByteArrayOutputStream();
        lines.forEach(all::writeBytes);
        return all.toByteArray();
    }

    long linesFrom(double second) {
        return writes.stream()
                .filter(write -> write.second >= second)
                .mapToLong(Write::lines)
                .sum();
    }

    long bytesFrom(double second) {
        return writes.stream()
                .filter(write -> write.second >= second)
                .mapToLong(write -> write.bytes.remaining())
                .sum();
    }

    /** Plays the writes so many times as fast as they were planned. */
    void play(double speed) throws IOException {
        play(speed, write -> {});
    }

    private void play(double speed, Consumer<Write> written) throws IOException {
        long start = System.nanoTime();
        for (Write write : writes) {
            LockSupport.parkNanos(start + (long) (write.second * 1e9 / speed) - System.nanoTime());
            Files.write(write.file, write.bytes.array(), StandardOpenOption.APPEND);
            written.accept(write);
        }
    }

    /** Plays them, and returns the seconds until the API had each timed write from a second on. A thread's head is served only with its messages, so it asks for that. */
    List<Double> playAndTime(Function<String, String> api, double from) throws Exception {
        var waiting = new ConcurrentLinkedQueue<Awaited>();
        var writer = new FutureTask<Void>(() -> {
            play(1, write -> {
                if (write.second >= from && timed.contains(write.threadId)) {
                    waiting.add(new Awaited(write, System.nanoTime()));
                }
            });
            return null;
        });
        new Thread(writer).start();
        var delays = new ArrayList<Double>();
        while (!writer.isDone() || !waiting.isEmpty()) {
            var served = new HashMap<String, Instant>();
            for (Awaited each : List.copyOf(waiting)) {
                Instant updated = served.computeIfAbsent(
                        each.write.threadId,
                        id -> Instant.parse(Script.json(api.apply("/api/threads/" + id))
                                .path("updatedAt")
                                .asText(Instant.EPOCH.toString())));
                if (!updated.isBefore(each.write.time)) {
                    waiting.remove(each);
                    delays.add((System.nanoTime() - each.writtenNanos) / 1e9);
                }
            }
            // Asking is load too, so it asks less often the more there is to ask.
            Thread.sleep(10 + 10L * served.size());
        }
        writer.get();
        return delays;
    }
}
