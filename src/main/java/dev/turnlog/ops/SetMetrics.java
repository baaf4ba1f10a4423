package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.records.StatusRecord;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.slf4j.LoggerFactory;

/** The metrics that are read from the topics. They are read when they are scraped, and then kept for a while. */
final class SetMetrics {
    private static final int WAIT_SECONDS = 5;

    private final MeterRegistry registry;
    private final Map<String, MultiGauge> gauges = new ConcurrentHashMap<>();
    private final List<Reading> readings;

    SetMetrics(Cluster cluster, MeterRegistry registry) {
        this.registry = registry;
        readings = List.of(
                new Reading("totals", Duration.ofSeconds(30), () -> show(Totals.read(cluster))),
                new Reading("status", Duration.ofSeconds(1), () -> show(SetStatus.read(cluster))));
    }

    /** While the broker is away, the figures stay as they were, and {@code turnlog_metrics_stale} says so. */
    synchronized void refresh() {
        CompletableFuture.allOf(readings.stream().map(Reading::startIfDue).toArray(CompletableFuture<?>[]::new))
                .completeOnTimeout(null, WAIT_SECONDS, TimeUnit.SECONDS)
                .join();
        set(
                "turnlog.metrics.stale",
                "1 while these figures of the set cannot be read from its topics",
                readings.stream()
                        .collect(Collectors.toMap(
                                reading -> Tags.of("figures", reading.name), reading -> reading.isCurrent ? 0 : 1)));
    }

    private void show(Totals totals) {
        set("turnlog.threads", "Threads by merge mode", tagged("mode", totals.modes()));
        set("turnlog.warnings", "Threads with each warning", tagged("code", totals.warnings()));
    }

    private void show(SetStatus status) {
        set(
                "turnlog.rebuild.partitions",
                "Partitions that are being rebuilt",
                Map.of(Tags.empty(), status.rebuildingPartitions()));
        set("turnlog.rebuild.progress", "How far the rebuild is, from 0 to 1", Map.of(Tags.empty(), status.progress()));
        set(
                "turnlog.troubled.threads",
                "Threads that need an operator",
                EnumSet.allOf(StatusRecord.TroubleKind.class).stream()
                        .collect(Collectors.toMap(
                                kind -> Tags.of("kind", kind.code()),
                                kind -> status.troubles(kind).size())));
        // Each thread is a series of its own, so a fault that hits thousands must not name them all.
        set(
                "turnlog.troubled.thread",
                "1 for each of the first 100 threads that need an operator",
                status.troubles().stream()
                        .limit(100)
                        .collect(Collectors.toMap(
                                trouble -> Tags.of(
                                        "thread",
                                        trouble.threadId(),
                                        "kind",
                                        trouble.kind().code()),
                                trouble -> 1)));
    }

    private static Map<Tags, Long> tagged(String tag, Map<String, Long> counts) {
        return counts.entrySet().stream()
                .collect(Collectors.toMap(count -> Tags.of(tag, count.getKey()), Map.Entry::getValue));
    }

    private void set(String name, String description, Map<Tags, ? extends Number> values) {
        gauges.computeIfAbsent(
                        name,
                        unused -> MultiGauge.builder(name)
                                .description(description)
                                .register(registry))
                .register(
                        values.entrySet().stream()
                                .<MultiGauge.Row<?>>map(row -> MultiGauge.Row.of(row.getKey(), row.getValue()))
                                .toList(),
                        true);
    }

    private static final class Reading {
        final String name;
        private final Duration keptFor;
        private final Runnable work;
        private CompletableFuture<?> running = CompletableFuture.completedFuture(null);
        private Instant due = Instant.MIN;
        volatile boolean isCurrent;

        Reading(String name, Duration keptFor, Runnable work) {
            this.name = name;
            this.keptFor = keptFor;
            this.work = work;
        }

        /** A reading that is still running from an earlier scrape is not waited for again. */
        CompletableFuture<?> startIfDue() {
            if (!running.isDone() || (isCurrent && Instant.now().isBefore(due))) {
                return CompletableFuture.completedFuture(null);
            }
            due = Instant.now().plus(keptFor);
            isCurrent = false;
            running = CompletableFuture.runAsync(work).handle((done, failure) -> {
                if (failure != null) {
                    LoggerFactory.getLogger(SetMetrics.class).warn("the {} for /metrics cannot be read", name, failure);
                }
                isCurrent = failure == null;
                return done;
            });
            return running;
        }
    }
}
