package dev.turnlog.cli;

import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.read.format.Csv;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.RowTable;
import dev.turnlog.read.format.ThreadTable;
import dev.turnlog.read.open.OpenHistory;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.RowPlace;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.Records;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Lists a page of turns or calls, newest first. */
abstract class RowsCommand extends QueryCommand {
    @Command(
            name = "turns",
            description = "List turns, newest first: how each ended, how long it took, and what it spent.",
            footer = "  turnlog turns --status failed --from 7d")
    static final class Turns extends RowsCommand {
        Turns() {
            super(Table.TURNS);
        }
    }

    @Command(
            name = "calls",
            description = "List tool calls, newest first, with their exit codes and the files that they changed.",
            footer = {"  turnlog calls --file src/invoice.js", "  turnlog calls --command 'rm +-[a-z]*[rf]'"})
    static final class Calls extends RowsCommand {
        Calls() {
            super(Table.CALLS);
        }
    }

    @Option(names = "--limit", paramLabel = "N", description = "How many to list: 50 by default, and at most 100000.")
    int limit = 50;

    @Mixin
    TableOptions output = new TableOptions();

    private static final int MAX_LIMIT = 100_000;

    private final Table<?> table;

    private RowsCommand(Table<?> table) {
        super("""
                status STATUS: A turn is running, completed, interrupted, failed or abandoned. A call is running, ok, failed, declined or unknown.
                tool NAME: Calls with this name, namespace or kind, such as patch, or the turns that have one.
                file PATH: Patches of the file whose path is or ends with this, or the turns that have one.
                command REGEX: Calls whose whole command has a match of this RE2 pattern, or the turns that have one.
                commit HASH: The call or the turn that made this commit, by a short or a whole hash.
                from TIME: Those that started at or after this: 2026-01-02, 2026-01-02T03:04:05Z, or an age such as 7d.
                to TIME: Those that started before this.
                inherited: Also the copies that forks and sub-agents have of their parents'.
                before CURSOR: The next page, as the last one named it.
                thread ID: Only this thread.
                thread-status STATUS: Threads with this status.
                """);
        this.table = table;
    }

    @Override
    void run() throws IOException, InterruptedException {
        output.check(target);
        target.require(
                limit >= 1 && limit <= MAX_LIMIT,
                "--limit is from 1 to " + MAX_LIMIT + "; `turnlog export --table` prints all rows");
        RowFilter filter = target.valid(() -> RowFilter.of(table, given));
        ThreadFilter threads = target.valid(() -> given.threads("threadStatus"));
        Optional<RowPlace> last = target.valid(() -> Optional.ofNullable(given.parsed("before", RowPlace::parse)));
        try (OpenHistory history = OpenHistory.of(target.resolve(), List.of(Table.THREADS, Table.TURNS, Table.CALLS))) {
            Collection<String> ids = history.source().threadIds();
            String prefix = filter.threadId();
            String only = prefix == null ? null : ThreadLookup.require(ids.stream(), prefix);
            // One row more shows whether there is another page.
            List<TableRow> rows = history.source()
                    .newestRows(table, Records.with(filter, "threadId", only), threads, last.orElse(null), limit + 1);
            print(rows.subList(0, Math.min(limit, rows.size())), ThreadTable.idChars(ids.stream()));
            if (rows.size() > limit) {
                Screen.say("There are older ones: add --before "
                        + RowPlace.of(rows.get(limit - 1)).cursor());
            }
        }
    }

    private void print(List<TableRow> rows, int idChars) {
        if (output.json) {
            var format = new JsonFormat(Screen.OUT);
            rows.forEach(row -> format.line(RowCodec.columns(row)));
        } else if (output.csv) {
            List<String> columns = RowCodec.columnNames(table);
            Screen.print(String.join(",", columns));
            rows.forEach(row -> Screen.print(Csv.row(RowCodec.columns(row), columns)));
        } else if (rows.isEmpty()) {
            Screen.say("No " + table + " match.");
        } else {
            Screen.print(RowTable.of(table, rows, idChars));
        }
        Screen.flush();
    }
}
