package dev.turnlog.cli;

import dev.turnlog.ingest.remote.GatewayClient;
import dev.turnlog.ingest.remote.GatewayUplink;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.console.StopSignal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** The program of the small archive, which has no Kafka client. Its one command is {@code ship --to}. */
@Command(
        name = "turnlog",
        description = "The small shipper. It has only `turnlog ship --to URL`.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = CommandLines.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        subcommands = SmallShipper.Ship.class)
public final class SmallShipper {
    private SmallShipper() {}

    public static void main(String[] args) {
        CommandLines.run(() ->
                CommandLines.configured(new CommandLine(new SmallShipper())).execute(args));
    }

    @Command(name = "ship", description = "Send this host's files to a gateway.")
    static final class Ship implements Callable<Integer> {
        @Mixin
        ShipOptions shipping = new ShipOptions();

        @Option(
                names = "--data-dir",
                paramLabel = "DIR",
                description = "For its log and its host's name. Default: the per-user data folder.")
        @Nullable
        Path dataDir;

        @Option(
                names = "--config",
                paramLabel = "FILE",
                description = "A properties file. Flags come before TURNLOG_* variables, and those before it.")
        @Nullable
        Path config;

        @Override
        public Integer call() throws IOException, InterruptedException {
            StopSignal.expect();
            String url = shipping.gatewayUrl();
            if (url == null) {
                throw new ParameterException(shipping.command.commandLine(), "ship needs --to");
            }
            Function<String, GatewayClient> gateway = shipping.gateway(url);
            Shipper.Options options = shipping.options(new Site(Site.rootOf(dataDir), false));
            var notices = new Notices(() -> {});
            try (var shipper = new Shipper(
                    GatewayUplink.connect(gateway.apply(options.host()), options.following(), Screen::notice),
                    options,
                    notices)) {
                return shipping.ship(shipper, options, notices, "Shipping to " + url + ".") ? 0 : 1;
            }
        }
    }
}
