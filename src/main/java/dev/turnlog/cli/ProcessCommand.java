package dev.turnlog.cli;

import dev.turnlog.kafka.embedded.DataFolder;
import dev.turnlog.ops.Metrics;
import dev.turnlog.server.Access;
import dev.turnlog.server.WebServer;
import dev.turnlog.streams.topology.Processing;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "process",
        description = "Run one instance of the topology, until stopped. Start as many as there are partitions.",
        footer = "  turnlog process --bootstrap-servers kafka:9092 --replication 3 --standby-replicas 1")
final class ProcessCommand extends LongRunningCommand {
    @Mixin
    TargetOptions target = new TargetOptions();

    @Mixin
    ProcessOptions process = new ProcessOptions();

    @Mixin
    HttpOptions http = new HttpOptions();

    @Override
    void run() throws IOException, InterruptedException {

        process.check(target);
        Access access = http.access(target, null);
        try (Session session = target.open(DataFolder.Use.WRITE, false);
                Processing processing = process.open(target, session, true);
                var status = new StatusWatch(session.cluster);
                WebServer server = HttpOptions.serve(
                        access, () -> new Metrics().processor(processing).totals(session.cluster))) {
            watch(session::checkSpace);
            watch(processing::check);
            processing.start();
            announce("Processing " + session.cluster.connection(), server);
            awaitStop();
        }
    }
}
