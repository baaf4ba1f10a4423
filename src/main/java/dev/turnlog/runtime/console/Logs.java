package dev.turnlog.runtime.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.model.Failure;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.transcript.RefusedFile;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.logging.FileHandler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.SimpleFormatter;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Sends Kafka's logs to a file and never to the screen, without the secrets of the settings. */
public final class Logs {
    private static final Pattern SECRET_SETTING =
            Pattern.compile("(?i).*(password|secret|jaas|credential|token|\\.key$).*");

    /** The words of a JAAS line that are not secret. A parser's error may quote any of the others. */
    private static final Pattern PUBLIC_WORD =
            Pattern.compile("required|username|password|turnlog|.*LoginModule|.{0,3}");

    private static final Set<String> SECRETS = ConcurrentHashMap.newKeySet();
    private static @Nullable Path file;

    private Logs() {}

    public static void silence() {
        System.setProperty("java.util.logging.manager", Manager.class.getName());
        System.setProperty("java.util.logging.config.class", Object.class.getName());
        System.setProperty("java.util.logging.SimpleFormatter.format", "%1$tFT%1$tT.%1$tL %4$s %3$s %5$s%6$s%n");
    }

    /** The JDK closes its handlers when a signal arrives, and a clean stop is worth logging. */
    public static final class Manager extends LogManager {
        @Override
        public void reset() {}
    }

    public static synchronized void toFolder(Path folder) throws IOException {
        if (file != null) {
            return;
        }
        Files.createDirectories(folder);
        var handler = new FileHandler(folder.toString().replace("%", "%%") + "/turnlog-%u.log", 16 << 20, 3, true);
        handler.setEncoding(UTF_8.name());
        handler.setErrorManager(new java.util.logging.ErrorManager() {
            @Override
            public synchronized void error(String message, Exception e, int code) {
                // A full disk is reported once, by the command.
            }
        });
        handler.setFormatter(new SimpleFormatter() {
            @Override
            public String format(LogRecord record) {
                return Terminal.safe(redact(super.format(record)));
            }
        });
        java.util.logging.Logger root = java.util.logging.Logger.getLogger("");
        root.setLevel(Level.parse(System.getProperty("turnlog.log", "WARNING")));
        root.addHandler(handler);
        file = folder;
    }

    public static synchronized String pointer() {
        return file == null ? "" : " (details are in " + file + ")";
    }

    public static void hide(Map<String, String> settings) {
        settings.forEach((name, value) -> {
            if (SECRET_SETTING.matcher(name).matches()) {
                Pattern.compile("[\\s\"'=;]+")
                        .splitAsStream(value)
                        .filter(PUBLIC_WORD.asMatchPredicate().negate())
                        .forEach(SECRETS::add);
            }
        });
    }

    public static String redact(String text) {
        String shown = text;
        for (String secret : SECRETS) {
            shown = shown.replace(secret, "[hidden]");
        }
        return shown;
    }

    /** It goes by the name, since the small shipper has no such classes. */
    private static boolean isOfKafka(Throwable cause) {
        return cause.getClass().getName().startsWith("org.apache.kafka.");
    }

    /** One line for the user. */
    public static String describe(Throwable cause) {
        String line;
        if (cause instanceof IOException io) {
            line = (io instanceof FileSystemException failed ? failed.getFile() + ": " : "") + RefusedFile.cause(io);
        } else if (cause instanceof Failure || isOfKafka(cause)) {
            line = String.valueOf(cause.getMessage());
        } else {
            line = "a fault in turnlog: " + cause + pointer();
        }
        return line.replaceAll("\\s*\\R\\s*", " ");
    }
}
