package dev.turnlog.runtime.processor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.engine.Attempts;
import dev.turnlog.support.Daemons;
import dev.turnlog.support.DurableFile;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Counts how often the work on one record has exhausted memory or time, across the processes that died of it.
 *
 * <p>The file {@code working} has a line for each stream thread with the work that it is doing. When the JVM runs out of
 * memory, the launcher's hook appends to that file just before the process ends. So the next process can tell such a death
 * from a kill, which leaves no mark and never counts.
 */
final class Strikes implements Attempts, AutoCloseable {
    private static final int MOST = 3;
    private static final int REMEMBERED = 1000;
    private static final int THREADS = 256;
    private static final int LINE_BYTES = 256;
    private static final Duration TICK = Duration.ofMillis(250);
    private static final String MEMORY = "the memory";
    private static final String TIME = "the time of a transaction";

    private final Path counts;
    private final Duration timeLimit;
    private final FileChannel working;
    private final MappedByteBuffer lines;
    private final Map<String, Strike> strikes = Collections.synchronizedMap(new LinkedHashMap<>());
    private final List<Worker> workers = new CopyOnWriteArrayList<>();
    private final ThreadLocal<Worker> worker = ThreadLocal.withInitial(this::newWorker);

    /** A suspect holds this alone, so that a death can be laid at its door. */
    private final ReadWriteLock turns = new ReentrantReadWriteLock();

    private final Thread monitor = Daemons.create("strikes", this::watchTime);
    private volatile boolean timedOut;

    private record Strike(int count, String exhausted) {}

    private static final class Worker {
        final long threadId = Thread.currentThread().getId();
        final int line;
        volatile @Nullable Attempt attempt;

        Worker(int line) {
            this.line = line;
        }
    }

    private static final class Attempt {
        final String name;
        long lastCpu;
        Duration spent = Duration.ZERO;

        Attempt(String name) {
            this.name = name;
        }
    }

    Strikes(Path folder, Duration timeLimit) throws IOException {
        this.counts = Files.createDirectories(folder).resolve("counts");
        this.timeLimit = timeLimit;
        for (String line : Files.exists(counts) ? Files.readAllLines(counts) : List.<String>of()) {
            String[] fields = line.split("\t", -1);
            strikes.put(fields[0], new Strike(Integer.parseInt(fields[1]), fields[2]));
        }
        Path file = folder.resolve("working");
        if (Files.exists(file) && Files.size(file) > THREADS * LINE_BYTES) {
            blame(Files.readAllBytes(file));
        }
        Files.deleteIfExists(file);
        working = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        // What is written to mapped memory outlasts the process, at no cost for each record.
        lines = working.map(FileChannel.MapMode.READ_WRITE, 0, THREADS * LINE_BYTES);

        monitor.start();
    }

    private void blame(byte[] last) throws IOException {
        List<String> names = IntStream.range(0, THREADS)
                .map(line -> line * LINE_BYTES)
                .filter(at -> last[at] != 0)
                .mapToObj(at -> new String(last, at + 1, last[at] & 0xFF, UTF_8))
                .toList();
        for (String name : names) {
            // Of several, each only becomes a suspect.
            add(name, names.size() == 1 ? 1 : 0, MEMORY);
        }
    }

    private synchronized void add(String name, int more, String exhausted) throws IOException {
        strikes.merge(name, new Strike(more, exhausted), (before, now) -> new Strike(before.count() + more, exhausted));
        save();
    }

    private synchronized void save() throws IOException {
        List<String> all = strikes.entrySet().stream()
                .map(each -> each.getKey() + "\t" + each.getValue().count() + "\t"
                        + each.getValue().exhausted() + "\n")
                .toList();
        DurableFile.write(counts, String.join("", all.subList(Math.max(0, all.size() - REMEMBERED), all.size())));
    }

    private synchronized Worker newWorker() {
        workers.add(new Worker(workers.size() % THREADS));
        return workers.get(workers.size() - 1);
    }

    @Override
    public @Nullable String run(String name, Runnable work) {
        Strike before = strikes.get(name);
        if (before != null && before.count() >= MOST) {
            return before.exhausted();
        }
        Worker own = worker.get();
        Lock turn = before == null ? turns.readLock() : turns.writeLock();
        byte[] bytes = name.getBytes(UTF_8);
        turn.lock();
        try {
            lines.put(own.line * LINE_BYTES + 1, bytes).put(own.line * LINE_BYTES, (byte) bytes.length);
            own.attempt = new Attempt(name);
            work.run();
            return null;
        } finally {
            own.attempt = null;
            lines.put(own.line * LINE_BYTES, (byte) 0);
            turn.unlock();
        }
    }

    @Override
    public synchronized void forgive(Predicate<String> names) {
        try {
            if (strikes.keySet().removeIf(names)) {
                save();
            }
        } catch (IOException e) {
            LoggerFactory.getLogger(Strikes.class).error("old failures cannot be struck from {}", counts, e);
        }
    }

    @Override
    public boolean isOverdue(long millis) {
        return millis > timeLimit.toMillis() / 12;
    }

    /** Only ticks in which the work used the processor count, so neither a paused process nor a slow broker is blamed. */
    private void watchTime() {
        try {
            while (!timedOut) {
                Thread.sleep(TICK.toMillis());
                for (Worker each : workers) {
                    Attempt attempt = each.attempt;
                    if (attempt != null) {
                        long cpu = ManagementFactory.getThreadMXBean().getThreadCpuTime(each.threadId);
                        attempt.spent =
                                attempt.spent.plus(cpu - attempt.lastCpu > TICK.toNanos() / 20 ? TICK : Duration.ZERO);
                        attempt.lastCpu = cpu;
                        if (attempt.spent.compareTo(timeLimit) >= 0) {
                            add(attempt.name, 1, TIME);
                            timedOut = true;
                        }
                    }
                }
            }
        } catch (InterruptedException closed) {
            // The processor has stopped.
        } catch (IOException e) {
            timedOut = true;
            LoggerFactory.getLogger(Strikes.class).error("a record that took too long cannot be noted", e);
        }
    }

    /** Java cannot stop a thread that computes, so after this the process must end. */
    boolean hasTimedOut() {
        return timedOut;
    }

    @Override
    public void close() throws IOException {
        monitor.interrupt();
        working.close();
    }
}
