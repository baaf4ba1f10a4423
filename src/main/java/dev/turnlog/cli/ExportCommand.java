package dev.turnlog.cli;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Failure;
import dev.turnlog.model.Table;
import dev.turnlog.ops.Revision;
import dev.turnlog.read.open.HistorySource;
import dev.turnlog.read.open.OpenHistory;
import dev.turnlog.read.open.ScannedSource;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.runtime.Session;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "export",
        description = "Print the history: threads in id order, each followed by its messages.",
        footer = "  turnlog export --view native > history.jsonl")
final class ExportCommand extends TopicsCommand {
    @Option(names = "--thread", paramLabel = "ID", description = "Only this thread. A unique prefix is enough.")
    @Nullable
    String thread;

    @Option(
            names = "--revision",
            paramLabel = "N",
            description = "With --thread: as it stood before its Nth rewrite, which --provenance lists.")
    @Nullable
    Integer revision;

    @Mixin
    ExportOptions export = new ExportOptions();

    @Override
    void run() throws IOException, InterruptedException {
        String only = thread;
        List<Table<?>> tables = export.tables();
        if (revision != null) {
            target.require(only != null, "--revision needs --thread");
            try (Session session = read()) {
                var before = Revision.of(
                        session.cluster,
                        ThreadLookup.resolve(new ScannedSource(session.cluster), requireNonNull(only)),
                        revision);
                export.print(visitor -> before.read(tables, visitor));
            }
            return;
        }
        try (OpenHistory history =
                only == null ? OpenHistory.ofTopics(target.resolve()) : OpenHistory.of(target.resolve(), tables)) {
            HistorySource source = history.source();
            if (export.tableName != null && !source.canRead(tables.get(0))) {
                throw new Failure(RowCodec.whyUnreadable(tables.get(0)));
            }
            export.print(
                    only == null
                            ? visitor -> source.forEach(tables, visitor)
                            : visitor -> ThreadLookup.visit(source, only, tables, visitor));
        }
    }
}
