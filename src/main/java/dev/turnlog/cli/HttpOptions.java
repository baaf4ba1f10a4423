package dev.turnlog.cli;

import dev.turnlog.ingest.files.RefusedFile;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.Metrics;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.server.Access;
import dev.turnlog.server.TokenFile;
import dev.turnlog.server.WebServer;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of the HTTP server. */
final class HttpOptions {

    @Option(
            names = "--port",
            paramLabel = "N",
            description =
                    "Serve HTTP here: /healthz and /metrics, and with run or serve the API and the viewer. 0 takes a free port.")
    @Nullable
    Integer port;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "Default: loopback. Any other address needs --token-file.")
    InetAddress bind = InetAddress.getLoopbackAddress();

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description =
                    "The token that clients must send, or a JSON object of named tokens with scopes. Changes need no restart.")
    @Nullable
    Path tokenFile;

    @Option(
            names = "--allowed-hosts",
            paramLabel = "NAMES",
            description = "Host names, between commas, by which the server is reached or from whose pages it is used.")
    String allowedHosts = "";

    /** Null if no port is given and there is no default. */
    @Nullable
    Access access(TargetOptions target, @Nullable Integer defaultPort) {
        Integer chosen = port != null ? port : defaultPort;
        if (chosen == null) {
            return null;
        }
        target.require(chosen >= 0 && chosen < 65536, "--port must be from 0 to 65535");
        TokenFile tokens = tokenFile == null ? null : tokens(target, tokenFile);
        Set<String> hosts = Pattern.compile("[,\\s]+")
                .splitAsStream(allowedHosts.toLowerCase(Locale.ROOT))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toSet());
        return target.valid(() -> new Access(bind, chosen, tokens, hosts));
    }

    private static TokenFile tokens(TargetOptions target, Path file) {
        return target.valid(() -> {
            try {
                return new TokenFile(file, Screen::notice);
            } catch (IOException e) {
                throw new Failure(file + ": " + RefusedFile.cause(e), e);
            }
        });
    }

    /** Serves health and metrics alone. */
    static @Nullable WebServer serve(@Nullable Access access, Supplier<Metrics> metrics) {
        return access == null ? null : new WebServer(access, null, metrics.get(), Prices.listed());
    }

    static @Nullable WebServer serve(
            @Nullable Access access, @Nullable HistoryCache cache, Prices prices, Supplier<Metrics> metrics) {
        return access == null ? null : new WebServer(access, cache, metrics.get(), prices);
    }
}
