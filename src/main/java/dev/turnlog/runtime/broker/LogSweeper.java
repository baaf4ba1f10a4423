package dev.turnlog.runtime.broker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Failure;
import dev.turnlog.support.Daemons;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.DurableFile;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.storage.internals.log.LogCleanerManager;
import org.apache.kafka.storage.internals.log.LogConfig;
import org.apache.kafka.storage.internals.log.LogManager;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.slf4j.LoggerFactory;

/**
 * Makes the embedded broker remove from its files what is deleted or overwritten in some partitions. Kafka has no request for
 * that, and settings that hurry it would outlast a kill. So this works inside the broker's process, and any process asks for
 * it with a file in the data folder.
 * Its thread also does the {@link LogUpkeep}, so that the two never meet.
 */
final class LogSweeper implements AutoCloseable {

    private static final String ASKED = ".asked";
    private static final String FAILED = ".failed";
    private static final Duration INTERVAL = Duration.ofMillis(200);
    private static final Duration IDLE = Duration.ofMillis(500);
    private static final Duration UPKEEP_INTERVAL = Duration.ofSeconds(15);

    private final Path root;
    private final LogManager logs;

    private final CountDownLatch closing = new CountDownLatch(1);
    private final CompletableFuture<Void> running;

    LogSweeper(Path root, LogManager logs) {
        this.root = root;
        this.logs = logs;

        this.running = CompletableFuture.runAsync(this::serve, work -> Daemons.start("log-sweeper", work));
    }

    /** Asks the broker's process, and waits. Returns false if it was told to stop first. */
    static boolean ask(Path root, Collection<TopicPartition> partitions, BooleanSupplier stop)
            throws IOException, InterruptedException {
        Path request = root.resolve("sweep-" + UUID.randomUUID() + ASKED);
        DurableFile.write(request, partitions.stream().map(each -> each + "\n").collect(Collectors.joining()));
        while (Files.exists(request)) {
            if (stop.getAsBoolean()) {
                return false;
            }
            Thread.sleep(INTERVAL.toMillis() / 4);
        }
        if (Files.exists(failureOf(request))) {
            String cause = Files.readString(failureOf(request));
            Files.delete(failureOf(request));
            throw new Failure("the embedded broker could not clean its files: " + cause);
        }
        return true;
    }

    private static Path failureOf(Path request) {
        return Path.of(request + FAILED);
    }

    private File[] requests() {
        return requireNonNullElse(root.toFile().listFiles((folder, name) -> name.endsWith(ASKED)), new File[0]);
    }

    private void serve() {
        var upkeep = new LogUpkeep(logs);
        Deadline nextUpkeep = Deadline.after(UPKEEP_INTERVAL);
        while (pause(IDLE)) {
            if (nextUpkeep.hasPassed()) {

                upkeep.pass(() -> closing.getCount() == 0 || requests().length > 0);
                nextUpkeep = Deadline.after(UPKEEP_INTERVAL);
            }
            try {
                for (File request : requests()) {
                    answer(request.toPath());
                }
            } catch (IOException e) {
                LoggerFactory.getLogger(LogSweeper.class)
                        .error("a request to clean the broker's files cannot be answered", e);
            }
        }
    }

    private void answer(Path request) throws IOException {
        try {
            if (!sweep(Files.readAllLines(request))) {
                return;
            }
        } catch (IOException | RuntimeException | LinkageError e) {
            LoggerFactory.getLogger(LogSweeper.class).error("the broker's files cannot be cleaned", e);
            DurableFile.write(failureOf(request), String.valueOf(e.getMessage()));
        }
        Files.delete(request);
    }

    /** Returns false if the broker stops first. */
    private boolean sweep(List<String> partitions) throws IOException {
        // Where each log's active segment begins. The cleaner never touches that one.
        var ends = new HashMap<UnifiedLog, Long>();
        for (String name : partitions) {
            UnifiedLog log = logs.getLog(UnifiedLog.parseTopicPartitionName(new File(name)))
                    .orElseThrow(() -> new IOException("it has no " + name));
            if (log.activeSegment().size() > 0) {
                log.roll();
            }
            // What takes the place of deleted records must survive a power cut.
            log.flush(false);
            log.deleteOldSegments();
            ends.put(log, log.activeSegment().baseOffset());
        }
        if (!compact(ends)) {
            return false;
        }
        for (UnifiedLog log : ends.keySet()) {
            while (hasReplacedFiles(log)) {
                if (!pause(INTERVAL)) {
                    return false;
                }
            }
        }
        return true;
    }

    private boolean compact(Map<UnifiedLog, Long> ends) throws IOException {
        var before = new HashMap<UnifiedLog, LogConfig>();
        ends.keySet().stream().filter(log -> log.config().compact).forEach(log -> before.put(log, log.config()));

        try {
            while (!before.isEmpty()) {
                LogCleanerManager cleaner = logs.cleaner().cleanerManager();
                Map<TopicPartition, Long> cleaned = cleaner.allCleanerCheckpoints();
                for (UnifiedLog log : List.copyOf(before.keySet())) {
                    if (cleaned.getOrDefault(log.topicPartition(), log.logStartOffset())
                            >= requireNonNull(ends.get(log))) {
                        log.updateConfig(before.remove(log));
                    } else if (cleaner.uncleanablePartitions(log.parentDir()).contains(log.topicPartition())) {
                        throw new IOException("its cleaner has failed on " + log.topicPartition());
                    } else {
                        log.updateConfig(eager(log.config()));
                    }
                }
                if (!before.isEmpty() && !pause(INTERVAL)) {
                    return false;
                }
            }
            return true;
        } finally {

            before.forEach(UnifiedLog::updateConfig);
        }
    }

    private static LogConfig eager(LogConfig config) {
        var settings = new HashMap<>(config.originals());
        settings.put(TopicConfig.MIN_CLEANABLE_DIRTY_RATIO_CONFIG, "0");
        settings.put(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG, "0");
        return new LogConfig(settings, config.overriddenConfigs);
    }

    /** The broker renames a segment that it is done with, and deletes it a little later. */
    private static boolean hasReplacedFiles(UnifiedLog log) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(log.dir().toPath(), "*.log.deleted")) {
            return files.iterator().hasNext();
        }
    }

    /** Returns false once this is being closed. An interrupt would close the logs' files under the broker. */
    private boolean pause(Duration time) {
        try {
            return !closing.await(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    @Override
    public void close() {
        closing.countDown();
        running.join();
    }
}
