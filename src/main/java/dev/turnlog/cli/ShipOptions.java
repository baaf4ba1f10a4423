package dev.turnlog.cli;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.ingest.remote.GatewayClient;
import dev.turnlog.ingest.remote.HttpRoute;
import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.model.Failure;
import dev.turnlog.runtime.console.Logs;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.console.StopSignal;
import dev.turnlog.support.WrongInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of {@code ship}, and its run. They need nothing of Kafka, since the small shipper has them too. */
final class ShipOptions {
    static final String FINAL =
            "Say that nothing more will come from this host. A turn that is still running is abandoned, and the host raises no alert.";

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            names = "--to",
            paramLabel = "URL",
            description =
                    "Ship through this gateway, with the token in TURNLOG_TOKEN. It honours HTTPS_PROXY and NO_PROXY.")
    @Nullable
    String to;

    @Option(
            names = "--ca-file",
            paramLabel = "FILE",
            description = "Certificates in PEM to trust for the gateway, besides Java's own. Default: $SSL_CERT_FILE.")
    @Nullable
    Path caFile;

    @Option(names = "--once", description = "Exit when the broker has acknowledged all that is there now.")
    boolean once;

    @Option(names = "--final", description = "With --once: " + FINAL)
    boolean isFinal;

    @Mixin
    SourceOptions sources = new SourceOptions();

    /** It is null if the brokers are to be reached directly. */
    @Nullable
    String gatewayUrl() {
        return to != null ? to : CommandSettings.of(command).get("gateway-url");
    }

    Shipper.Options options(Site site) throws IOException {
        if (isFinal && !once) {
            throw new ParameterException(command.commandLine(), "--final needs --once");
        }
        return sources.options(site, !once, Shipper.LIVE_WINDOW_BYTES, isFinal);
    }

    /** Checks the address and the token. The result makes a client for a host's name. */
    Function<String, GatewayClient> gateway(String url) throws IOException {
        String token =
                requireNonNullElse(CommandSettings.of(command).get("token"), "").strip();
        String systemFile = System.getenv().getOrDefault("SSL_CERT_FILE", "");
        try {
            var route = new HttpRoute(
                    url, caFile != null || systemFile.isEmpty() ? caFile : Path.of(systemFile), System.getenv());
            if (!token.matches("[!-~]+")) {
                throw new WrongInput("a gateway needs its token in TURNLOG_TOKEN, as one line of ASCII");
            }
            Logs.hide(Map.of("token", token));
            return host -> new GatewayClient(route, token, host);
        } catch (WrongInput e) {
            throw new ParameterException(command.commandLine(), e.getMessage());
        }
    }

    /** Ships until it is done or stopped. Returns whether that was a success. */
    boolean ship(Shipper shipper, Shipper.Options options, Notices notices, String announcement)
            throws InterruptedException {
        if (!once) {
            Screen.say(announcement + " Stop with Ctrl-C.");
        }
        SourceOptions.warn(options);
        ShipReport report = shipper.report();
        shipper.run(() -> {
            if (once) {
                Screen.progress("Shipping", report.bytesDone.sum(), report.bytesFound.sum());
            } else {
                notices.tellOfKeptBack(report);
            }
            return StopSignal.requested();
        });
        if (once && StopSignal.requested()) {
            throw new Failure("stopped before the end; run it again to go on");
        }
        return (Notices.sumUp(report) && !sources.lacksArchive) || !once;
    }
}
