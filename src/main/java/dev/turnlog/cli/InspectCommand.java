package dev.turnlog.cli;

import dev.turnlog.history.ReplyPattern;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.model.Failure;
import dev.turnlog.model.Table;
import dev.turnlog.read.offline.OfflineHistory;
import dev.turnlog.records.Redaction;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.DataRoot;
import dev.turnlog.support.Scratch;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "inspect",
        description = "Print one transcript as export would, with no broker.",
        footer = "  turnlog inspect rollout-2026-01-02T03-04-05-<id>.jsonl --snapshot session.json")
final class InspectCommand implements Callable<Integer> {
    @Spec
    CommandSpec command;

    @Parameters(
            paramLabel = "ROLLOUT",
            description = "A .jsonl or .jsonl.zst file. In a Codex home, its title and what it inherits are found too.")
    Path rollout;

    @Option(names = "--snapshot", paramLabel = "FILE", description = "cc-web's snapshot of the same thread.")
    @Nullable
    Path snapshot;

    @Option(names = "--reply-pattern", paramLabel = "REGEX", description = "As for backfill.")
    String replyPattern = "";

    @Option(names = "--no-redact", description = "Do not mask secrets.")
    boolean unmasked;

    @Mixin
    ExportOptions export = new ExportOptions();

    @Override
    public Integer call() {
        List<Table<?>> tables = export.tables();
        OfflineHistory files;
        try {
            files = new OfflineHistory(
                    ReplyPattern.of(replyPattern),
                    unmasked ? Masker.NONE : new Masker(Redaction.DEFAULT),
                    PrivatePlaces.NONE,
                    line -> Screen.say("Skipped " + line));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(
                    command.commandLine(),
                    String.valueOf(e.getMessage()).lines().findFirst().orElse(""));
        }
        Path reading = rollout;
        try {
            String dataDir = new CommandSettings(null, System.getenv()).get("data-dir");
            Scratch.keepIn(dataDir != null ? Path.of(dataDir).toAbsolutePath() : DataRoot.defaultRoot(System.getenv()));
            String threadId = files.addRollout(rollout);
            if (snapshot != null) {
                reading = snapshot;
                String named = files.addSnapshot(
                                SourceFile.of(SourceFile.Kind.SNAPSHOT, new SourceFile.Root(null, snapshot), snapshot))
                        .orElseThrow(() -> new RefusedFile("not a snapshot of a thread"));
                if (!named.equals(threadId)) {
                    throw new RefusedFile(
                            "it is the snapshot of thread " + named + ", and the rollout is of " + threadId);
                }
            }
            export.print(visitor -> files.read(threadId, tables, conversation -> {
                visitor.accept(conversation);
                return true;
            }));
        } catch (IOException e) {
            throw new Failure(reading + ": " + RefusedFile.cause(e), e);
        }
        return 0;
    }
}
