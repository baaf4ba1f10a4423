package dev.turnlog.cli;

import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.ingest.remote.GatewayClient;
import dev.turnlog.ingest.remote.GatewayUplink;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.ingest.ship.Uplink;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.ops.Metrics;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.server.WebServer;
import java.io.IOException;
import java.util.function.Function;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "ship",
        description = "Send this host's files to a gateway or a cluster. It starts no processor.",
        footer = {
            "  turnlog ship --to https://turnlog.example.com --exclude-folder ~/private",
            "  turnlog ship --bootstrap-servers kafka:9092 --codex-home '/srv/agents/{owner}/.codex'"
        })
final class ShipCommand extends LongRunningCommand {
    @Mixin
    ShipOptions shipping = new ShipOptions();

    @Mixin
    LayoutOptions layout = new LayoutOptions();

    @Mixin
    HttpOptions http = new HttpOptions();

    @Override
    void run() throws IOException, InterruptedException {
        boolean namesBrokers = target.command.commandLine().getParseResult().hasMatchedOption("--bootstrap-servers");
        String url = namesBrokers ? shipping.to : shipping.gatewayUrl();
        target.require(
                url != null || target.bootstrapServers != null,
                "ship needs --to or --bootstrap-servers; on one machine, use `turnlog run`");
        target.require(url == null || !namesBrokers, "ship goes to a gateway or to --bootstrap-servers, not both");
        http.check(target);
        if (url != null) {
            Function<String, GatewayClient> gateway = shipping.gateway(url);
            Shipper.Options options = shipping.options(new Site(target.root(), false));
            ship(
                    GatewayUplink.connect(gateway.apply(options.host()), options.following(), Screen::notice),
                    options,
                    url);
            return;
        }
        TopicSetup.Layout shape = layout.layout(target);
        Shipper.Options options = shipping.options(target.site());
        try (Session session = target.resolve().open(DataFolder.Use.WRITE, options.following())) {
            new TopicSetup(session.cluster, shape, Screen::notice).ensure(KafkaUplink.TOPICS);
            ship(new KafkaUplink(session.cluster, options.following()), options, session.cluster.connection());
        }
    }

    private void ship(Uplink uplink, Shipper.Options options, Object where) throws IOException, InterruptedException {
        var notices = new Notices(() -> {});
        try (var shipper = new Shipper(uplink, options, notices);
                WebServer server = HttpOptions.serve(http.access(target), () -> new Metrics().shipper(shipper))) {
            hasFailed = !shipping.ship(shipper, options, notices, "Shipping to " + where + "." + http.describe(server));
        }
    }
}
