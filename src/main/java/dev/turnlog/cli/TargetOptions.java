package dev.turnlog.cli;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Connection;
import dev.turnlog.runtime.Target;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.console.Logs;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say where the topics are. */
final class TargetOptions {
    /** A command's help lists its own options first. */
    private static final int LAST = 1;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    @Option(
            order = LAST,
            names = "--data-dir",
            paramLabel = "DIR",
            description =
                    "The embedded broker's data, and any logs, stores and caches. Default: the per-user data folder.")
    @Nullable
    Path dataDir;

    @Option(
            order = LAST,
            names = "--bootstrap-servers",
            paramLabel = "HOSTS",
            description = "Use this cluster, and no embedded broker.")
    @Nullable
    String bootstrapServers;

    @Option(
            order = LAST,
            names = "--broker-port",
            paramLabel = "N",
            description = "The embedded broker's port, on loopback. Default: the last one used, else a free one.")
    @Nullable
    Integer brokerPort;

    @Option(
            order = LAST,
            names = "--no-login",
            description =
                    "Ask for no password at the embedded broker, and for no token at a server on loopback. Every user of the machine can then read all.")
    boolean noLogin;

    @Option(
            order = LAST,
            names = "--topic-prefix",
            paramLabel = "PREFIX",
            description = "The set of topics. Default: turnlog.")
    String topicPrefix = Connection.DEFAULT_PREFIX;

    @Option(
            order = LAST,
            names = {"-X", "--kafka"},
            paramLabel = "NAME=VALUE",
            description = "Any Kafka client or Streams setting.")
    Map<String, String> kafka = new HashMap<>();

    @Option(
            order = LAST,
            names = "--config",
            paramLabel = "FILE",
            description = "A properties file. Flags come before TURNLOG_* variables, and those before it.")
    @Nullable
    Path config;

    Path root() {
        return Site.rootOf(dataDir);
    }

    /** It checks the options too. */
    Site site() {
        return new Site(root(), resolve().isEmbedded());
    }

    /** Checks the options, and opens nothing. */
    Target resolve() {
        return new Target(
                root(), connection(), bootstrapServers == null, new DataFolder.Listening(brokerPort, !noLogin));
    }

    Connection connection() {
        Map<String, String> settings = CommandSettings.of(command).kafka(kafka);
        Logs.hide(settings);
        Connection connection =
                valid(() -> new Connection(requireNonNullElse(bootstrapServers, ""), topicPrefix, settings));
        require(brokerPort == null || (brokerPort > 0 && brokerPort < 65536), "--broker-port must be from 1 to 65535");
        return connection;
    }

    void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new ParameterException(command.commandLine(), otherwise);
        }
    }

    /** Makes a value from options. If it is refused, the call was wrong. */
    <T> T valid(Supplier<T> value) {
        try {
            return value.get();
        } catch (IllegalArgumentException e) {
            throw new ParameterException(
                    command.commandLine(),
                    String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
    }
}
