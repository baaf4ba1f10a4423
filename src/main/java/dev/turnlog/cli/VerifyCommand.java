package dev.turnlog.cli;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.ops.Verifier;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "verify",
        description = "Compute each thread from the files and compare it with the topics. Exit 1 if any differs.",
        footer = "  turnlog verify --codex-home ~/.codex")
final class VerifyCommand extends TopicsCommand {
    @Mixin
    SourceOptions sources = new SourceOptions();

    @Override
    void run() throws IOException, InterruptedException {
        Folders folders = sources.folders(target.site(), false);
        try (Session session = read()) {
            Verifier.Verdict verdict = Verifier.verify(session.cluster, folders, new Notices(() -> {})::notice);
            verdict.excused()
                    .forEach((id, why) -> Screen.print("not compared  " + id + "  " + Terminal.line(why, 200)));
            verdict.differences()
                    .forEach((id, first) -> Screen.print("DIFFERS       " + id + "  " + Terminal.line(first, 400)));
            Screen.flush();
            Screen.say("Threads: " + verdict.agreed() + " agree, "
                    + verdict.differences().size() + " differ, "
                    + verdict.excused().size() + " not compared"
                    + (verdict.keptBack() == 0 ? "" : ", " + verdict.keptBack() + " kept back"));
            if (!verdict.differences().isEmpty()
                    && !SetStatus.read(session.cluster).isSettled(session.cluster.partitionCount(Topic.HISTORY))) {
                Screen.notice(
                        "this release has not finished building the history; let `turnlog backfill` or `run` do that, and verify again");
            }
            hasFailed = !verdict.differences().isEmpty() || !verdict.readAll() || sources.lacksArchive;
        }
    }
}
