package dev.turnlog.cli;

import dev.turnlog.kafka.embedded.DataFolder;
import dev.turnlog.ops.Metrics;
import dev.turnlog.server.Access;
import dev.turnlog.server.WebServer;
import dev.turnlog.streams.topology.Processing;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "process",
        description = "Run one instance of the topology, until stopped. Start as many as there are partitions.",
        footer = "  turnlog process --bootstrap-servers kafka:9092 --replication 3 --standby-replicas 1")
final class ProcessCommand implements Callable<Integer> {
    @Mixin
    TargetOptions target = new TargetOptions();

    @Mixin
    ProcessOptions process = new ProcessOptions();

    @Mixin
    HttpOptions http = new HttpOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        StopSignal.expect();
        process.check(target);
        Access access = http.access(target, null);
        try (Session session = target.open(DataFolder.Use.WRITE, false);
                Processing processing = process.open(target, session, true);
                WebServer server = HttpOptions.serve(
                        access, null, () -> new Metrics().processor(processing).totals(session.cluster))) {
            processing.start();
            Screen.say("Processing " + session.cluster.connection() + "."
                    + HttpOptions.where(server, "Health and metrics") + " Stop with Ctrl-C.");
            while (!StopSignal.requestedWithin(Duration.ofMillis(500))) {
                session.checkSpace();
                processing.check();
            }
        }
        return 0;
    }
}
