package dev.turnlog.ops;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.gateway.Gateway;
import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.streams.Counters;
import dev.turnlog.support.Json;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What operators can ask of one process: its Prometheus metrics, its health and the status of its set. */
public final class Metrics implements AutoCloseable {
    private static final Pattern NAMES_A_THREAD = Pattern.compile("(?md)^.*[{,]thread=\".*\\n");

    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final List<Supplier<@Nullable String>> checks = new ArrayList<>();

    private @Nullable SetMetrics ofSet;
    private @Nullable SharedReading<FleetStatus> status;
    private @Nullable SharedReading<Progress> progress;
    private @Nullable RuntimeMetrics runtime;

    public Metrics processor(Processing processing) {
        Counters counters = processing.counters();
        for (EngineOutput.Fate fate : EngineOutput.Fate.values()) {
            Tags tags = Tags.of("fate", Json.word(fate));
            counter(
                    "turnlog.input.lines",
                    "Lines, ranges or snapshots, by what became of them",
                    tags,
                    counters.read(fate),
                    Counters.Counter::count);
            counter(
                    "turnlog.input.bytes",
                    "Input, by what became of it",
                    tags,
                    counters.read(fate),
                    Counters.Counter::bytes);
        }
        for (Topic topic : Topic.OUTPUTS) {
            Tags tags = Tags.of("topic", topic.suffix());
            counter("turnlog.output.records", "Records sent", tags, counters.sent(topic), Counters.Counter::count);
            counter(
                    "turnlog.output.bytes",
                    "Bytes sent, before compression",
                    tags,
                    counters.sent(topic),
                    Counters.Counter::bytes);
        }
        gauge("turnlog.lag.records", "Input that waits for this processor", processing.watchdog()::lag);
        gauge(
                "turnlog.last.commit.timestamp.seconds",
                "When this processor's input was last seen to be committed, or 0",
                () -> processing.watchdog().lastCommit().getEpochSecond());
        return check(processing.watchdog()::problem);
    }

    public Metrics shipper(Shipper shipper) {
        ShipReport report = shipper.report();
        counter(
                "turnlog.shipped.bytes",
                "Bytes sent to the input topics",
                Tags.empty(),
                report,
                done -> done.bytesSent.sum());
        counter(
                "turnlog.shipped.refused",
                "Files and lines that the shipper sent to the dead letters",
                Tags.empty(),
                report,
                done -> done.refused.sum());
        gauge(
                "turnlog.shipped.unreadable",
                "Files, folders and patterns that this shipper cannot read",
                () -> report.unreadable);
        gauge("turnlog.shipped.rollouts", "Rollout files followed", () -> report.rollouts);
        return check(() -> report.isBlocked() ? "the shipper is blocked" : null);
    }

    public Metrics gateway(Gateway gateway) {
        Gateway.Counts counts = gateway.counts();
        counter("turnlog.gateway.bytes", "Bytes passed on to Kafka", Tags.empty(), counts.bytesIn(), LongAdder::sum);
        counter(
                "turnlog.gateway.receipts",
                "Receipts given to senders",
                Tags.empty(),
                counts.receiptsOut(),
                LongAdder::sum);
        counter(
                "turnlog.gateway.refused.threads",
                "Times that a thread was refused, as erased or as another's",
                Tags.empty(),
                counts.refusedThreads(),
                LongAdder::sum);
        counter(
                "turnlog.gateway.busy",
                "Requests that were told to come again",
                Tags.empty(),
                counts.busyAnswers(),
                LongAdder::sum);
        return this;
    }

    /** Adds a source of what is wrong with this process. It gives null while nothing is. */
    public Metrics check(Supplier<@Nullable String> problem) {
        checks.add(problem);
        return this;
    }

    /** For the embedded broker's disk. */
    public Metrics disk(LongSupplier freeBytes, LongSupplier neededBytes) {
        gauge("turnlog.disk.free.bytes", "Free space on the disk of the embedded broker", freeBytes::getAsLong);
        gauge("turnlog.disk.erasure.bytes", "The free space that an erasure needs there", neededBytes::getAsLong);
        return this;
    }

    /** Adds the figures of the whole set, which are the same on every instance. */
    public Metrics totals(Cluster cluster) {
        ofSet = new SetMetrics(cluster, registry);
        status = new SharedReading<>("status", Duration.ofSeconds(2), () -> FleetStatus.read(cluster, Instant.now()));
        progress = new SharedReading<>("progress", Duration.ofSeconds(1), () -> Progress.read(cluster));
        return this;
    }

    public void tokenFile(BooleanSupplier refused) {
        gauge(
                "turnlog.token.file.refused",
                "1 while the token file is missing or not valid, so that older tokens are in force",
                () -> refused.getAsBoolean() ? 1 : 0);
    }

    private void gauge(String name, String description, Supplier<Number> value) {
        Gauge.builder(name, value).description(description).register(registry);
    }

    private <T> void counter(String name, String description, Tags tags, T source, ToLongFunction<T> value) {
        FunctionCounter.builder(name, source, held -> (double) value.applyAsLong(held))
                .description(description)
                .tags(tags)
                .register(registry);
    }

    public String scrape() {
        bindRuntime();
        if (ofSet == null) {
            return registry.scrape();
        }
        ofSet.refresh();
        return ofSet.whileSettled(registry::scrape);
    }

    /** The same without the series that name a thread. */
    public String scrapeWithoutThreads() {
        return NAMES_A_THREAD.matcher(scrape()).replaceAll("");
    }

    /** This waits for the first scrape, so a process that nobody watches does not pay for it. */
    private synchronized void bindRuntime() {
        if (runtime == null) {
            runtime = new RuntimeMetrics(registry);
        }
    }

    /** What {@code status --json} prints. It is empty while the topics cannot be read. */
    public Optional<JsonNode> status() {
        return status == null ? Optional.empty() : status.ask().join().map(StatusJson::of);
    }

    /** It is empty likewise. */
    public Optional<Progress> progress() {
        return progress == null ? Optional.empty() : progress.ask().join();
    }

    @Override
    public synchronized void close() {
        if (runtime != null) {
            runtime.close();
        }
    }

    public Optional<String> problem() {
        return checks.stream().map(Supplier::get).filter(Objects::nonNull).findFirst();
    }
}
