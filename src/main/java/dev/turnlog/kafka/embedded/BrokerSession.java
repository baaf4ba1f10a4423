package dev.turnlog.kafka.embedded;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import java.time.Duration;
import kafka.server.KafkaRaftServer;
import org.slf4j.LoggerFactory;

/**
 * The time for which the controller trusts the broker without a heartbeat. At a start it must be short, since the broker's
 * former self has to expire first. Afterwards it must be long: the two share a process, so silence only means a busy
 * machine, and fencing the broker then makes writes fail and arrive out of order. Kafka has one fixed setting for both.
 */
final class BrokerSession {
    private static final Duration ENDLESS = Duration.ofDays(365);

    private BrokerSession() {}

    /** This reaches into the Kafka release that turnlog ships with. {@code StandstillIT} fails if another moves the field. */
    static void makeEndless(KafkaRaftServer server) {
        try {
            // The first field is a Scala option, which holds the controller's server as its value.
            Object owner =
                    reach(server, "controller", "value", "controller", "clusterControl", "heartbeatManager", "tracker");
            field(owner, "sessionTimeoutNs").setLong(owner, ENDLESS.toNanos());
        } catch (ReflectiveOperationException | RuntimeException e) {
            LoggerFactory.getLogger(BrokerSession.class).warn("a busy machine may interrupt the embedded broker", e);
        }
    }

    /** Follows a path of private fields. */
    static Object reach(Object start, String... names) throws ReflectiveOperationException {
        Object owner = start;
        for (String name : names) {
            owner = requireNonNull(field(owner, name).get(owner));
        }
        return owner;
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
