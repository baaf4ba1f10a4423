package dev.turnlog.bench;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.model.Connection;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Three brokers with replication 3, a shipper and some processors, each a process of its own. They share this machine's cores,
 * so what counts is the CPU time for each line, and not the delay.
 */
final class ClusterBenchmark extends Measuring {
    private static final int AGENTS = 2000;
    private static final int SECONDS = 30;

    ClusterBenchmark(Path work, Path home) throws IOException {
        super(work, home);
    }

    void run() throws Exception {
        try (var brokers = new Brokers(
                Files.createDirectories(work.resolve("brokers")), 3, "PLAINTEXT", "default.replication.factor=3\n")) {
            brokers.connect(Map.of()).close();
            for (int count = 1; count <= 3; count++) {
                measure(brokers, count);
            }
        }
    }

    private void measure(Brokers brokers, int count) throws Exception {
        String prefix = "with" + count;
        Path agents =
                Files.createDirectories(work.resolve(prefix + "/sessions")).getParent();
        var processors = new ArrayList<Launcher.Running>();
        try (Cluster cluster = Cluster.connect(Connection.to(brokers.address()).withTopicPrefix(prefix))) {
            var group = new ProcessorGroup(cluster);
            for (int n = 0; n < count; n++) {
                processors.add(start(brokers, prefix, n, "process"));
                Wait.until(() -> group.members() >= processors.size());
            }
            try (Launcher.Running shipper = start(brokers, prefix, count, "ship", "--codex-home", agents)) {
                load(agents, 0, cluster);
                List<List<Launcher.Running>> roles = List.of(processors, brokers.nodes, List.of(shipper));
                double[] before = cpuOf(roles);
                double stored = share(work.resolve("brokers"), "broker0/" + prefix);
                double lines = (double) load(agents, 1, cluster);
                double[] after = cpuOf(roles);

                report(
                        count + " processors: CPU time for each line",
                        "processors %.2f ms; brokers %.2f ms; shipper %.2f ms; %.1f KB stored by each broker",
                        1000 * (after[0] - before[0]) / lines,
                        1000 * (after[1] - before[1]) / lines,
                        1000 * (after[2] - before[2]) / lines,
                        (share(work.resolve("brokers"), "broker0/" + prefix) - stored) * bytes / lines / 1000);
            }
        } finally {
            processors.forEach(Launcher.Running::stop);
        }
    }

    private Launcher.Running start(Brokers brokers, String prefix, int number, Object... arguments) {
        return new Launcher(work)
                .with("TURNLOG_JAVA_OPTS", "")
                .with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address())
                .with("TURNLOG_TOPIC_PREFIX", prefix)
                .with("TURNLOG_DATA_DIR", work.resolve(prefix + "-data" + number))
                .start(arguments);
    }

    /** The first round only warms the processes. It returns the number of lines, with the agents' first ones left out. */
    private long load(Path agents, int round, Cluster cluster) throws Exception {
        var writing = new WritingAgents(800_000 + round * AGENTS, AGENTS, agents, generator, SECONDS);
        writing.play(1);
        var group = new ProcessorGroup(cluster);
        do {
            Thread.sleep(1000);
        } while (group.lag(group.inputEnds()) > 0);
        return writing.linesFrom(0);
    }

    private static double[] cpuOf(List<List<Launcher.Running>> roles) {
        return roles.stream()
                .mapToDouble(
                        role -> role.stream().mapToDouble(Measuring::cpuSeconds).sum())
                .toArray();
    }
}
