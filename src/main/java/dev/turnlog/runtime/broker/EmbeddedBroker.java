package dev.turnlog.runtime.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import kafka.server.BrokerServer;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.storage.internals.log.LogManager;

/** A real single-node KRaft broker that runs in this process and listens on loopback only. */
public final class EmbeddedBroker implements AutoCloseable {

    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            controller.listener.names=CONTROLLER
            inter.broker.listener.name=CLIENT
            auto.create.topics.enable=false
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            # A lone processor need not wait for others.
            group.initial.rebalance.delay.ms=0
            # The controller shares this process, so a silent broker is only busy or paused. Fencing it would fail writes.
            broker.session.timeout.ms=2147483647
            broker.heartbeat.interval.ms=5000
            controlled.shutdown.enable=false
            metadata.max.idle.interval.ms=0
            group.coordinator.append.linger.ms=0
            # Offsets say what the stores hold, so they must not expire while turnlog is not running.
            offsets.retention.minutes=2147483647
            replica.high.watermark.checkpoint.interval.ms=1000
            # An erasure waits for the cleaner, and for its old files to go.
            log.cleaner.backoff.ms=1000
            log.segment.delete.delay.ms=1000
            log.cleaner.min.cleanable.ratio=0.15
            log.cleaner.dedupe.buffer.size=8388608
            # Each start reads these two topics whole.
            offsets.topic.segment.bytes=4194304
            transaction.state.log.segment.bytes=4194304
            log.index.size.max.bytes=1048576
            num.network.threads=1
            num.io.threads=2
            background.threads=2
            socket.receive.buffer.bytes=-1
            socket.send.buffer.bytes=-1
            metric.reporters=
            """;

    private final KafkaRaftServer server;
    private final BrokerServer broker;

    private final int port;

    private EmbeddedBroker(KafkaRaftServer server, int port) {
        this.server = server;
        this.broker = BrokerInternals.broker(server);
        this.port = port;
    }

    public static EmbeddedBroker start(Path logs, int port, BrokerLogin login) throws IOException {
        int first = Ports.free();
        String controller = Ports.address(first != port ? first : Ports.free());
        var settings = new Properties();
        settings.load(new StringReader(SETTINGS));
        settings.put("log.dir", logs.toString());
        settings.put("listeners", "CLIENT://" + Ports.address(port) + ",CONTROLLER://" + controller);
        settings.put("controller.quorum.voters", "1@" + controller);
        settings.putAll(login.brokerSettings(List.of("CLIENT", "CONTROLLER")));
        format(logs, 1, Uuid.randomUuid().toString());
        var server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
        BrokerInternals.start(server);
        return new EmbeddedBroker(server, port);
    }

    /** Formats a folder as a KRaft node's storage, unless it is formatted already. */
    public static void format(Path logs, int nodeId, String clusterId) throws IOException {
        if (Files.exists(logs.resolve("meta.properties"))) {
            return;
        }
        try {
            new Formatter()
                    .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
                    .setNodeId(nodeId)
                    .setClusterId(clusterId)
                    .setControllerListenerName("CONTROLLER")
                    .addDirectory(logs.toString())
                    .setMetadataLogDirectory(logs.toString())
                    .run();
        } catch (Exception e) {
            throw new IOException("cannot set up " + logs + ": " + e.getMessage(), e);
        }
    }

    LogManager logs() {
        return broker.logManager();
    }

    public String address() {
        return Ports.address(port);
    }

    @Override
    public void close() {
        server.shutdown();
        server.awaitShutdown();
    }
}
