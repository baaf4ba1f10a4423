package dev.turnlog.kafka;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.metrics.KafkaMetric;
import org.apache.kafka.common.metrics.MetricsReporter;

/**
 * Collects the metrics of every open Kafka client in this process, so that their owners need not hand them out. Each client
 * makes an instance of its own, by name.
 */
public final class ClientMetrics implements MetricsReporter {
    private static final Set<ClientMetrics> OPEN = ConcurrentHashMap.newKeySet();

    private final Map<MetricName, Metric> metrics = new ConcurrentHashMap<>();

    /** Adds this reporter to a client's settings, beside any that the user has named. */
    public static void addTo(Map<? super String, Object> settings) {
        settings.merge(
                CommonClientConfigs.METRIC_REPORTER_CLASSES_CONFIG,
                ClientMetrics.class.getName(),
                (named, own) -> named.toString().isBlank() ? own : named + "," + own);
    }

    public static Map<MetricName, Metric> all() {
        var all = new HashMap<MetricName, Metric>();
        OPEN.forEach(client -> all.putAll(client.metrics));
        return all;
    }

    @Override
    public void configure(Map<String, ?> unused) {}

    @Override
    public void init(List<KafkaMetric> first) {
        first.forEach(this::metricChange);
        OPEN.add(this);
    }

    @Override
    public void metricChange(KafkaMetric metric) {
        metrics.put(metric.metricName(), metric);
    }

    @Override
    public void metricRemoval(KafkaMetric metric) {
        metrics.remove(metric.metricName());
    }

    @Override
    public void close() {
        OPEN.remove(this);
    }
}
