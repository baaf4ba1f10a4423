package dev.turnlog.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Failure;
import dev.turnlog.runtime.console.Logs;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.console.StopSignal;
import dev.turnlog.support.Scratch;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.function.IntSupplier;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.IVersionProvider;

/** What both programs do around a command: each failure becomes one line and an exit status. */
final class CommandLines {
    private CommandLines() {}

    /** Runs the work, and exits with its status. */
    static void run(IntSupplier work) {
        Logs.silence();
        StopSignal.install();
        int status = work.getAsInt();
        try {
            Scratch.deleteOwn();
        } catch (IOException | UncheckedIOException e) {
            LoggerFactory.getLogger(CommandLines.class)
                    .warn("temporary files are left for the next process to delete", e);
        }
        StopSignal.exit(status);
    }

    static CommandLine configured(CommandLine line) {
        return line.setOut(new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true))
                .setErr(new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setDefaultValueProvider(CommandSettings::defaultFor)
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

    private static int report(Exception error) {
        Throwable cause =
                error instanceof UncheckedIOException unchecked ? requireNonNull(unchecked.getCause()) : error;
        if (cause instanceof Screen.ReaderGone) {
            return 0;
        }
        LoggerFactory.getLogger(CommandLines.class).error("the command failed", error);
        if (StopSignal.wasRequested() && !(cause instanceof Failure)) {
            Screen.say("turnlog: stopped");
            return 1;
        }
        Screen.say("turnlog: " + Logs.describe(cause));
        return 1;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"turnlog " + CommandLines.class.getPackage().getImplementationVersion()};
        }
    }
}
