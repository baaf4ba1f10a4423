package dev.turnlog.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Table;
import dev.turnlog.model.View;
import dev.turnlog.read.format.Atif;
import dev.turnlog.read.format.Csv;
import dev.turnlog.read.format.HtmlFormat;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.MarkdownFormat;
import dev.turnlog.read.format.WholeRows;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that say how a conversation is printed. */
final class ExportOptions {
    enum Format {
        JSONL,
        MARKDOWN,
        HTML,
        ATIF,
        CSV
    }

    interface Conversations {
        void forEach(Consumer<Conversation> visitor) throws IOException;
    }

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description =
                    "jsonl, the default; markdown; html, as one inert page; atif, as one trajectory a line; or csv, for a table.")
    Format format = Format.JSONL;

    @Option(
            names = "--view",
            paramLabel = "VIEW",
            description = "canonical, the default, or native: every message of the rollout.")
    View view = View.CANONICAL;

    @Option(names = "--notes", description = "Also print compactions, rollbacks, shell commands and injected items.")
    boolean notes;

    @Option(names = "--provenance", description = "Also print hosts, paths, labels, rewrites and the archived flag.")
    boolean provenance;

    @Option(
            names = "--table",
            paramLabel = "NAME",
            description = "Print a table's rows: threads, turns, calls, messages, usage, finished-turns or origins.")
    @Nullable
    String tableName;

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            description = "Only these columns of the table, in this order.")
    List<String> columns = List.of();

    @Spec(Spec.Target.MIXEE)
    CommandSpec command;

    /** The tables whose rows the conversations must have. It also checks the options, so call it before any slow work. */
    List<Table<?>> tables() {
        if (tableName == null) {
            if (format == Format.CSV || !columns.isEmpty()) {
                throw wrong((columns.isEmpty() ? "--format csv" : "--columns") + " needs --table");
            }
            return format == Format.ATIF
                    ? List.of(Table.THREADS, Table.TURNS, Table.CALLS)
                    : provenance ? List.of(Table.THREADS, Table.CALLS, Table.ORIGINS) : Table.IN_EXPORT;
        }
        if (format != Format.JSONL && format != Format.CSV) {
            throw wrong("a table is printed as jsonl or csv");
        }
        Table<?> table;
        try {
            table = Table.named(tableName);
        } catch (IllegalArgumentException e) {
            throw wrong("there is no table '" + tableName + "': " + e.getMessage());
        }
        List<String> known = RowCodec.columnNames(table);
        for (String column : columns) {
            if (!known.contains(column)) {
                throw wrong(table + " has no column '" + column + "': it has " + String.join(", ", known));
            }
        }
        return List.of(table);
    }

    private ParameterException wrong(String cause) {
        return new ParameterException(command.commandLine(), cause);
    }

    private void printTable(Table<?> table, Conversations source, JsonFormat json) throws IOException {
        List<String> shown = columns.isEmpty() ? RowCodec.columnNames(table) : columns;
        if (format == Format.CSV) {
            Screen.print(String.join(",", shown));
        }
        source.forEach(conversation -> WholeRows.of(conversation, table).forEach(row -> {
            if (format == Format.CSV) {
                Screen.print(Csv.row(row, shown));
            } else {
                ObjectNode chosen = Json.object();
                shown.forEach(column -> chosen.set(column, row.get(column)));
                json.line(chosen);
            }
        }));
    }

    /** Prints the conversations that the source hands over. */
    void print(Conversations source) throws IOException {
        var json = new JsonFormat(Screen.OUT);
        try {
            if (tableName != null) {
                printTable(Table.named(tableName), source, json);
                return;
            }
            switch (format) {
                case JSONL, CSV ->
                    source.forEach(conversation -> json.conversation(conversation, view, notes, provenance));
                case ATIF -> source.forEach(conversation -> json.line(new Atif(conversation, view, notes)));
                case MARKDOWN ->
                    source.forEach(
                            conversation -> new MarkdownFormat(Screen::print).conversation(conversation, view, notes));
                case HTML -> {
                    var page = new HtmlFormat(Screen::print);
                    source.forEach(conversation -> page.conversation(conversation, view, notes));
                    page.end();
                }
            }
        } finally {
            Screen.flush();
        }
    }
}
