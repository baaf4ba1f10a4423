package dev.turnlog.ops;

import dev.turnlog.kafka.ClientMetrics;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.binder.jvm.JvmGcMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.kafka.KafkaClientMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.ProcessorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

/** Micrometer's own metrics of the JVM and of this process's Kafka clients. */
final class RuntimeMetrics implements AutoCloseable {
    private final JvmGcMetrics collections = new JvmGcMetrics();
    private final KafkaClientMetrics kafka;

    RuntimeMetrics(MeterRegistry registry) {
        kafka = new KafkaClientMetrics(new AllClients());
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
     * them, so a processor that starts later is picked up.
     */
    private static final class AllClients extends MockConsumer<String, String> {
        AllClients() {
            super("earliest");
        }

        @Override
        public synchronized Map<MetricName, ? extends Metric> metrics() {
            return ClientMetrics.all();
        }
    }

    @Override
    public void close() {
        collections.close();
        kafka.close();
    }
}
