package dev.turnlog.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.RefusedFile;
import dev.turnlog.model.Failure;
import dev.turnlog.read.format.ThreadFilter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.FileSystemException;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.KafkaException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ScopeType;

/** Parses the command line, and turns each failure into one line and an exit status. */
@Command(
        name = "turnlog",
        description = "One canonical history from Codex rollouts and cc-web snapshots, on Kafka.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        footerHeading = "%nExample:%n",
        footer = "  turnlog backfill && turnlog threads")
public final class Main {
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            BackfillCommand.class,
            RunCommand.class,
            ServeCommand.class,
            ThreadsCommand.class,
            ShowCommand.class,
            RowsCommand.Turns.class,
            RowsCommand.Calls.class,
            SearchCommand.class,
            McpCommand.class,
            UsageCommand.class,
            ExportCommand.class,
            TailCommand.class,
            PromptsCommand.class,
            InspectCommand.class,
            ShipCommand.class,
            ProcessCommand.class,
            StatusCommand.class,
            DeadLettersCommand.class,
            SecretsCommand.class,
            VerifyCommand.class,
            ReplayCommand.class,
            EraseCommand.class,
            RetireCommand.class,
            RestoreCommand.class);

    private Main() {}

    public static void main(String[] args) {
        Logs.silence();
        StopSignal.install();
        StopSignal.exit(execute(args));
    }

    static int execute(String... args) {
        String wanted = args.length == 0 ? "" : args[0];
        if (wanted.equals("help")) {
            return args.length > 1 ? execute(args[1], "--help") : execute("--help");
        }
        return commandLine(wanted).execute(args);
    }

    /** Building a command's model is slow, so only the one that is named is built. */
    static CommandLine commandLine(String wanted) {
        var line = new CommandLine(new Main());
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> type.getAnnotation(Command.class).name().equals(wanted))
                .toList();
        if (wanted.equals("--help")) {
            COMMANDS.forEach(type -> line.addSubcommand(heading(type.getAnnotation(Command.class))));
        } else {
            (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
        }
        return line.setOut(new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setDefaultValueProvider(CommandSettings::defaultFor)
                .registerConverter(Instant.class, Main::time)
                .setParameterExceptionHandler((wrong, args) -> {
                    String command = wrong.getCommandLine().getCommandSpec().qualifiedName();
                    String cause = wrong instanceof CommandLine.UnmatchedArgumentException unmatched
                                    && !unmatched.getSuggestions().isEmpty()
                            ? "'" + unmatched.getUnmatched().get(0) + "' is unknown; did you mean "
                                    + unmatched.getSuggestions().get(0) + "?"
                            : wrong.getMessage();
                    Screen.say("turnlog: " + cause + " (see `" + command + " --help`)");
                    return 2;
                })
                .setExecutionExceptionHandler((error, command, parsed) -> report(error));
    }

    /** All that the list of commands shows of one. */
    private static CommandSpec heading(Command command) {
        CommandSpec spec = CommandSpec.create().name(command.name());
        spec.usageMessage().description(command.description());
        return spec;
    }

    private static Instant time(String text) {
        try {
            return ThreadFilter.time(text);
        } catch (IllegalArgumentException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }

    private static int report(Exception error) {
        Throwable cause =
                error instanceof UncheckedIOException unchecked ? requireNonNull(unchecked.getCause()) : error;
        if (cause instanceof Screen.ReaderGone) {
            return 0;
        }
        LoggerFactory.getLogger(Main.class).error("the command failed", error);
        if (StopSignal.wasRequested() && !(cause instanceof Failure)) {
            Screen.say("turnlog: stopped");
            return 1;
        }
        Screen.say("turnlog: " + describe(cause));
        return 1;
    }

    /** One line for the user. */
    static String describe(Throwable cause) {
        String line;
        if (cause instanceof IOException io) {
            line = (io instanceof FileSystemException failed ? failed.getFile() + ": " : "") + RefusedFile.cause(io);
        } else if (cause instanceof Failure || cause instanceof KafkaException) {
            line = String.valueOf(cause.getMessage());
        } else {
            line = "a fault in turnlog: " + cause + Logs.pointer();
        }
        return line.replaceAll("\\s*\\R\\s*", " ");
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"turnlog " + Main.class.getPackage().getImplementationVersion()};
        }
    }
}
