package dev.turnlog.ops;

import static java.util.stream.Collectors.toMap;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Table;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.records.HostRecord.Heartbeat;
import dev.turnlog.records.Rewrite;
import dev.turnlog.records.StatusRecord.ThreadTrouble;
import dev.turnlog.records.StatusRecord.TroubleKind;
import dev.turnlog.records.Topic;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.Json;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The metrics that are read from the topics. They are read when they are scraped, and then kept for a while. */
final class SetMetrics {
    /** Each value of a label is a series of its own, so labels whose values come from the input are limited. */
    private static final int NAMED = 100;

    private static final Duration BRIEFLY = Duration.ofSeconds(1);

    private final MeterRegistry registry;
    private final Map<String, MultiGauge> gauges = new HashMap<>();
    private final Map<String, SharedReading<?>> readings;

    SetMetrics(Cluster cluster, MeterRegistry registry) {
        this.registry = registry;
        var group = new ProcessorGroup(cluster);
        readings = Map.ofEntries(
                reading("totals", Duration.ofSeconds(30), () -> show(Totals.read(cluster))),
                reading(
                        "rewrites",
                        Duration.ofSeconds(30),
                        () -> set(
                                "turnlog.rewrites",
                                "Changes to shipped files that took back a message or a call",
                                Map.of(Tags.empty(), rewrites(cluster)))),
                reading("status", BRIEFLY, () -> show(SetStatus.read(cluster))),
                reading(
                        "hosts",
                        BRIEFLY,
                        () -> show(HostRecords.heartbeats(cluster).values(), Instant.now())),
                reading(
                        "lag",
                        BRIEFLY,
                        () -> set(
                                "turnlog.set.lag.records",
                                "Input that waits for any processor, also while none runs",
                                Map.of(Tags.empty(), group.lag(group.inputEnds())))));
    }

    /** The reading itself sets the gauges, so one that ends after its scrape still shows in the next. */
    private static Map.Entry<String, SharedReading<?>> reading(String name, Duration keptFor, Runnable work) {
        return Map.entry(name, new SharedReading<>(name + " for /metrics", keptFor, () -> {
            work.run();
            return true;
        }));
    }

    /** While the broker is away, the figures stay as they were, and {@code turnlog_metrics_stale} says so. */
    void refresh() {
        var asked = new HashMap<Tags, CompletableFuture<Integer>>();
        readings.forEach((name, reading) ->
                asked.put(Tags.of("figures", name), reading.ask().thenApply(read -> read.isPresent() ? 0 : 1)));
        set(
                "turnlog.metrics.stale",
                "1 while these figures of the set cannot be read from its topics",
                asked.entrySet().stream()
                        .collect(toMap(
                                Map.Entry::getKey, stale -> stale.getValue().join())));
    }

    private static long rewrites(Cluster cluster) {
        return cluster.partitionsIfAny(Topic.ORIGINS).isEmpty()
                ? 0
                : TopicScan.table(
                                cluster,
                                Topic.ORIGINS,
                                (key, value) -> Rewrite.in(RowCodec.decode(value, Table.ORIGINS)
                                                .rewrites())
                                        .size())
                        .values()
                        .stream()
                        .mapToLong(count -> count)
                        .sum();
    }

    private void show(Totals totals) {
        var statuses = new HashMap<>(totals.statuses());
        EnumSet.allOf(ThreadStatus.class).forEach(status -> statuses.putIfAbsent(Json.word(status), 0L));
        set("turnlog.threads", "Threads by merge mode", tagged("mode", totals.modes()));
        set("turnlog.threads.by.status", "Threads by status", tagged("status", statuses));
        set("turnlog.warnings", "Threads with each warning", tagged("code", totals.warnings()));
        set(
                "turnlog.unknown.lines",
                "Lines that were skipped, by their unknown type",
                tagged("type", totals.unknownTypes()));
    }

    private void show(Collection<Heartbeat> heartbeats, Instant now) {
        var newest = new HashMap<Tags, Double>();
        var shippers = new HashMap<Tags, Integer>();
        var unreadable = new HashMap<Tags, Integer>();
        for (Heartbeat beat : FleetStatus.stillOfNote(heartbeats, now)) {
            if (!FleetStatus.isWatched(beat, now)) {
                continue;
            }
            Tags host = Tags.of("host", beat.host());
            unreadable.merge(host, FleetStatus.isAlive(beat, now) ? beat.unreadableCount() : 0, Integer::sum);
            newest.merge(host, beat.at() / 1000.0, Math::max);
            for (FleetStatus.Liveness state : FleetStatus.Liveness.values()) {
                shippers.merge(
                        host.and("state", Json.word(state)),
                        FleetStatus.liveness(beat, now) == state ? 1 : 0,
                        Integer::sum);
            }
        }
        set(
                "turnlog.host.heartbeat.timestamp.seconds",
                "When each host last sent a heartbeat, by its own clock",
                newest);
        set("turnlog.shippers", "Each host's shippers by state", shippers);
        set(
                "turnlog.unreadable.inputs",
                "Files, folders and patterns that a host's running shippers cannot read",
                unreadable);
        set(
                "turnlog.shipper.too.old",
                "1 for each host whose shipper must be upgraded",
                FleetStatus.tooOld(heartbeats, now).stream().collect(toMap(host -> Tags.of("host", host), host -> 1)));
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
                EnumSet.allOf(TroubleKind.class).stream()
                        .collect(toMap(
                                kind -> Tags.of("kind", kind.code()),
                                kind -> status.troubles(kind).size())));
        // An operator replays a quarantined thread by its id. The other kinds can hit every thread at once.
        Stream<ThreadTrouble> named = EnumSet.allOf(TroubleKind.class).stream()
                .flatMap(kind ->
                        status.troubles(kind).stream().limit(kind == TroubleKind.QUARANTINED ? Long.MAX_VALUE : NAMED));
        set(
                "turnlog.troubled.thread",
                "1 for each quarantined thread, and for the first 100 of each other kind",
                named.collect(toMap(
                        trouble -> Tags.of(
                                "thread",
                                trouble.threadId(),
                                "kind",
                                trouble.kind().code()),
                        trouble -> 1)));
    }

    /** Keeps the largest counts, and sums the rest under one name. */
    private static Map<Tags, Long> tagged(String tag, Map<String, Long> counts) {
        var values = new HashMap<Tags, Long>();
        counts.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .forEachOrdered(count -> values.merge(
                        Tags.of(tag, values.size() < NAMED ? count.getKey() : "(other)"), count.getValue(), Long::sum));
        return values;
    }

    private synchronized void set(String name, String description, Map<Tags, ? extends Number> values) {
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

    /** Replacing a gauge's values removes them first, and a scrape in between would end an alert. */
    synchronized String whileSettled(Supplier<String> scrape) {
        return scrape.get();
    }
}
