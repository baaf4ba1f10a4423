package dev.turnlog.cli;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Table;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.records.AuditRecord;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "audit",
        description = "List who has read, searched or erased threads, and which tokens were refused.",
        footer = "  turnlog audit --thread 019b7c")
final class AuditCommand extends TopicsCommand {
    private static final int NAMED = 3;

    @Option(
            names = "--thread",
            paramLabel = "ID",
            description = "Only what concerns threads whose id starts with this.")
    @Nullable
    String thread;

    @Option(
            names = "--who",
            paramLabel = "NAME",
            description = "Only this person's, or those of this entry of the token file.")
    @Nullable
    String who;

    @Option(names = "--json", description = "Print JSON Lines.")
    boolean json;

    @Override
    void run() throws IOException, InterruptedException {
        try (Session session = read()) {
            session.cluster.requireSet();
            var format = new JsonFormat(Screen.OUT);
            long unreadable = AuditLog.read(session.cluster, this::isWanted, record -> {
                if (json) {
                    format.line(record.toJson());
                } else {
                    Screen.print(line(record));
                }
            });
            if (unreadable > 0) {
                Screen.notice(Terminal.count(unreadable, "record") + " of the audit topic cannot be read");
            }
        }
    }

    private List<String> threadsOf(AuditRecord record) {
        return record.threads().stream()
                .filter(id -> thread == null || id.startsWith(thread))
                .toList();
    }

    private boolean isWanted(AuditRecord record) {
        return (thread == null || !threadsOf(record).isEmpty())
                && (who == null || who.equals(record.who()) || who.equals(record.token()));
    }

    private String line(AuditRecord record) {
        List<String> threads = threadsOf(record);
        return Stream.of(
                        Table.TIME.format(record.time()),
                        requireNonNullElse(record.who(), "(unknown)"),
                        Json.word(record.kind()),
                        record.route(),
                        threads.size() > NAMED ? Terminal.count(threads.size(), "thread") : String.join(" ", threads),
                        record.unrecorded() > 0 ? "after " + record.unrecorded() + " more" : "")
                .map(field -> Terminal.line(field, 400))
                .collect(Collectors.joining("  "))
                .strip();
    }
}
