package dev.turnlog.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.gateway.Gateway;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.ops.Metrics;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.runtime.Target;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.server.Access;
import dev.turnlog.server.TokenFile;
import dev.turnlog.server.WebServer;
import dev.turnlog.support.DurableFile;
import dev.turnlog.transcript.RefusedFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URLEncoder;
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

    @Option(names = "--bind", paramLabel = "ADDRESS", description = "The address to listen on. Default: loopback.")
    InetAddress bind = InetAddress.getLoopbackAddress();

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description =
                    "The token that clients must send, or a JSON object of named tokens with scopes. Changes need no restart. Default: the file token, which is made in the data folder.")
    @Nullable
    Path tokenFile;

    @Option(
            names = "--allowed-hosts",
            paramLabel = "NAMES",
            description = "Host names, between commas, by which the server is reached or from whose pages it is used.")
    String allowedHosts = "";

    private @Nullable TokenFile given;

    /** The token of the data folder, if that is the one in force. */
    private @Nullable Path ownToken;

    /** Refuses a wrong call before anything is started. */
    void check(TargetOptions target) {
        target.require(port == null || (port >= 0 && port < 65536), "--port must be from 0 to 65535");
        target.require(
                !target.noLogin || tokenFile != null || bind.isLoopbackAddress(),
                "--no-login is for loopback only; drop it, or give --token-file");
        given = tokenFile == null || port == null ? null : tokens(target, tokenFile);
    }

    void checkForGateway(TargetOptions target) {
        target.require(port != null && tokenFile != null, "a gateway needs --port and --token-file");
        check(target);
    }

    /** Null if no port is given. The data folder must exist. */
    @Nullable
    Access access(TargetOptions target) throws IOException {
        if (port == null) {
            return null;
        }
        TokenFile tokens = given;
        if (tokens == null && target.noLogin) {
            Target.warnOfNoLogin();
        } else if (tokens == null) {
            ownToken = target.root().resolve("token");
            DurableFile.keepSecret(ownToken);
            tokens = tokens(target, ownToken);
        }
        Set<String> hosts = Pattern.compile("[,\\s]+")
                .splitAsStream(allowedHosts.toLowerCase(Locale.ROOT))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toSet());
        return new Access(bind, port, tokens, hosts);
    }

    /** With a token file, a server of threads or a gateway keeps the audit. */
    @Nullable
    Access audited(@Nullable Access access, Cluster cluster) {
        return access == null || tokenFile == null ? access : access.recordedIn(new AuditLog(cluster, Screen::notice));
    }

    /** Says where the server is, and how to get in. The token is in the link's fragment, which a browser never sends. */
    String describe(@Nullable WebServer server) throws IOException {
        if (server == null) {
            return "";
        }
        String gateway = server.hasGateway() ? " Gateway at " + server.url() + " ." : "";
        if (!server.hasViewer()) {
            return gateway + " Health and metrics at " + server.url()
                    + (ownToken == null ? " ." : " , with the token in " + ownToken + " .");
        }
        String signIn = ownToken == null ? "" : "/#token=" + URLEncoder.encode(DurableFile.keepSecret(ownToken), UTF_8);
        return gateway + " Viewer at " + server.url() + signIn + " .";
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
            @Nullable Access access,
            @Nullable HistoryCache cache,
            @Nullable Gateway gateway,
            Prices prices,
            Supplier<Metrics> metrics) {
        return access == null
                ? null
                : new WebServer(
                        access,
                        cache,
                        gateway,
                        gateway == null ? metrics.get() : metrics.get().gateway(gateway),
                        prices);
    }
}
