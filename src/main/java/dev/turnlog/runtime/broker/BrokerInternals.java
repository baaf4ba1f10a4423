package dev.turnlog.runtime.broker;

import com.yammer.metrics.core.MetricsRegistry;
import dev.turnlog.support.Daemons;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import kafka.server.BrokerServer;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.server.metrics.KafkaYammerMetrics;

/** Reads private fields of the Kafka release that turnlog ships with. No broker starts if another release moves them. */
final class BrokerInternals {
    /**
     * Starts the server. The controller takes a broker that was killed to be alive until its session ends, and refuses its
     * successor meanwhile. Sessions are endless here, so this makes it forget when it last heard from any.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // The scheduler logs a failure, and ends with the broker.
    static void start(KafkaRaftServer server) {
        var started = new AtomicBoolean();
        Daemons.start("broker-start", () -> {
            while (!started.get()) {
                // The first field is a Scala option, which holds the controller's server as its value.
                follow(
                                server,
                                "controller",
                                "value",
                                "controller",
                                "clusterControl",
                                "heartbeatManager",
                                "tracker",
                                "contactTimes")
                        .ifPresent(contactTimes -> ((Map<?, ?>) contactTimes).clear());
                LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
            }
        });
        try {
            server.startup();
        } finally {
            started.set(true);
        }
        broker(server).kafkaScheduler().schedule("stop-meters", BrokerInternals::stopMeters, 15_000, 15_000);
    }

    static BrokerServer broker(KafkaRaftServer server) {
        return (BrokerServer) follow(server, "broker", "value").orElseThrow();
    }

    /** It is empty where a field has no value yet. */
    private static Optional<Object> follow(Object start, String... names) {
        Object owner = start;
        for (int i = 0; i < names.length && owner != null; i++) {
            try {
                Field field = owner.getClass().getDeclaredField(names[i]);
                field.setAccessible(true);
                owner = field.get(owner);
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("this release of Kafka has another broker", e);
            }
        }
        return Optional.ofNullable(owner);
    }

    /** Each of the broker's hundreds of meters has a timer of its own for its rates, which nobody reads. It makes them as it needs them. */
    private static void stopMeters() {
        try {
            Method timers = MetricsRegistry.class.getDeclaredMethod("newMeterTickThreadPool");
            timers.setAccessible(true);
            ((ScheduledThreadPoolExecutor) timers.invoke(KafkaYammerMetrics.defaultRegistry()))
                    .getQueue()
                    .clear();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this release of Kafka has other meters", e);
        }
    }
}
