package dev.turnlog.cli;

import static java.util.Objects.requireNonNull;

import dev.turnlog.gateway.Gateway;
import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.server.WebServer;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "gateway",
        description =
                "Take input over HTTP from hosts that have a token to ship with. Run any number behind a proxy for TLS.",
        footer = "  turnlog gateway --bootstrap-servers kafka:9092 --port 8081 --token-file tokens.json")
final class GatewayCommand extends LongRunningCommand {
    @Mixin
    HttpOptions http = new HttpOptions();

    @Mixin
    LayoutOptions layout = new LayoutOptions();

    @Override
    void run() throws IOException, InterruptedException {
        http.checkForGateway(target);
        TopicSetup.Layout shape = layout.layout(target);
        target.resolve().prepare(DataFolder.Use.WRITE);
        try (Session session = target.resolve().open(DataFolder.Use.FOLLOW, true)) {
            session.upgradeEmbedded();
            new TopicSetup(session.cluster, shape, Screen::notice).ensure(KafkaUplink.TOPICS);
            try (var gateway = new Gateway(session.cluster);
                    var server = new WebServer(
                            requireNonNull(http.audited(http.access(target), session.cluster)),
                            null,
                            gateway,
                            session.metrics().gateway(gateway),
                            Prices.listed())) {
                watch(session::checkSpace);
                watch(gateway::check);
                gateway.awaitReady();
                announce("Taking input for " + session.cluster.connection() + "." + http.describe(server));
                awaitStop();
            }
        }
    }
}
