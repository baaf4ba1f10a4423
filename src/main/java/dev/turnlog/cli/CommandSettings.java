package dev.turnlog.cli;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Failure;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.RefusedFile;
import java.io.File;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Where a setting comes from when no flag gives it: a {@code TURNLOG_*} variable, else the properties file. */
final class CommandSettings {
    private static final String KAFKA = "kafka.";

    /** The flags that describe an installation. Those that describe one question, like a filter, are flags only. */
    private static final Set<String> SHARED = Set.of(
            "data-dir",
            "bootstrap-servers",
            "topic-prefix",
            "broker-port",
            "no-login",
            "host-name",
            "partitions",
            "replication",
            "standby-replicas",
            "reply-pattern",
            "port",
            "bind",
            "token-file",
            "prices",
            "allowed-hosts",
            "ca-file",
            "audit-retention");

    /** The settings that their commands look up themselves. */
    private static final Set<String> OTHERS =
            Set.of("snapshots", "label", "exclude-folder", "exclude-repository", "only-folder", "gateway-url", "token");

    private final Map<String, String> environment;
    private final Properties file = new Properties();

    CommandSettings(@Nullable Path flag, Map<String, String> environment) {
        this.environment = environment;
        String named = flag != null ? flag.toString() : environment.get(variable("config"));
        if (named != null && !named.isEmpty()) {
            try {
                file.load(new StringReader(Files.readString(Path.of(named)).replace("\uFEFF", "")));
            } catch (java.nio.charset.CharacterCodingException e) {
                throw new Failure(named + " is not UTF-8", e);
            } catch (IOException e) {
                throw new Failure(named + ": " + RefusedFile.cause(e), e);
            }
        }
        for (String name : file.stringPropertyNames()) {
            if (!SHARED.contains(name)
                    && !name.startsWith(KAFKA)
                    && Formats.ALL.stream().map(HomeOptions::nameOf).noneMatch(name::equals)
                    && !OTHERS.contains(name)) {
                throw new Failure(named + " has the unknown setting " + name + "; Kafka's settings open with " + KAFKA);
            }
        }
    }

    static CommandSettings of(CommandSpec command) {
        // A mixin inside another is given that one, which lacks the option.
        OptionSpec config = command.commandLine().getCommandSpec().findOption("--config");
        try {
            return new CommandSettings(config == null ? null : config.getValue(), System.getenv());
        } catch (Failure e) {
            throw new ParameterException(command.commandLine(), e.getMessage());
        }
    }

    static @Nullable String defaultFor(ArgSpec argument) {
        String name =
                argument instanceof OptionSpec option ? option.longestName().substring(2) : "";
        return SHARED.contains(name) ? of(argument.command()).get(name) : null;
    }

    @Nullable
    String get(String name) {
        String value = environment.getOrDefault(variable(name), "");
        value = value.isEmpty() ? file.getProperty(name, "").strip() : value;
        return value.isEmpty() ? null : value;
    }

    /** A list is separated like the PATH. */
    List<String> list(String name, List<String> flags) {
        String value = get(name);
        return !flags.isEmpty() || value == null ? flags : List.of(value.split(File.pathSeparator));
    }

    /** A list between commas, for values in which a colon is common. */
    List<String> items(String name, List<String> flags) {
        return flags.isEmpty() ? split(get(name)) : flags;
    }

    /** The same, from the flags, the variable and the file together. */
    List<String> all(String name, List<String> flags) {
        return Stream.of(flags, split(environment.get(variable(name))), split(file.getProperty(name)))
                .flatMap(List::stream)
                .toList();
    }

    private static List<String> split(@Nullable String list) {
        return Pattern.compile(",")
                .splitAsStream(requireNonNullElse(list, ""))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .toList();
    }

    Map<String, String> kafka(Map<String, String> flags) {
        var settings = new HashMap<String, String>();
        file.stringPropertyNames().stream()
                .filter(name -> name.startsWith(KAFKA))
                .forEach(name -> settings.put(name.substring(KAFKA.length()), file.getProperty(name)));
        String prefix = variable(KAFKA);
        environment.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                settings.put(
                        name.substring(prefix.length()).toLowerCase(Locale.ROOT).replace('_', '.'), value);
            }
        });
        settings.putAll(flags);
        return settings;
    }

    private static String variable(String name) {
        return "TURNLOG_" + name.toUpperCase(Locale.ROOT).replaceAll("[-.]", "_");
    }
}
