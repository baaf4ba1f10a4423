package dev.turnlog.ops;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.kafka.KafkaClientMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

/** Micrometer's own metrics of the JVM and of this process's Kafka clients. */
final class RuntimeMetrics implements AutoCloseable {
    private final JvmGcMetrics collections = new JvmGcMetrics();
    private final KafkaClientMetrics kafka;

    RuntimeMetrics(MeterRegistry registry, List<Supplier<Map<MetricName, ? extends Metric>>> clients) {
        kafka = new KafkaClientMetrics(new AllClients(clients));
        List.<MeterBinder>of(
                        collections,
                        kafka,
                        new JvmMemoryMetrics(),
                        new JvmThreadMetrics(),
                        new ProcessorMetrics(),
                        new FileDescriptorMetrics(),
                        new UptimeMetrics())
                .forEach(binder -> binder.bindTo(registry));
    }

    /**
     * The binder takes a client and only asks it for its metrics, again each minute. This stand-in answers for all of
     * them, so their owners need not hand them out, and a processor that starts later is picked up.
     */
    private static final class AllClients extends MockConsumer<String, String> {
        private final List<Supplier<Map<MetricName, ? extends Metric>>> clients;

        AllClients(List<Supplier<Map<MetricName, ? extends Metric>>> clients) {
            super("earliest");
            this.clients = clients;
        }

        @Override
        public synchronized Map<MetricName, ? extends Metric> metrics() {
            var all = new HashMap<MetricName, Metric>();
            clients.forEach(client -> all.putAll(client.get()));
            return all;
        }
    }

    @Override
    public void close() {
        collections.close();
        kafka.close();
    }
}
