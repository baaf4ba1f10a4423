package dev.turnlog.cli;

import dev.turnlog.ops.Restore;
import dev.turnlog.ops.Revision;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.open.ScannedSource;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "restore",
        description = "Write a thread's transcripts back, with any masks, so that its agent can resume it.",
        footer = "  turnlog restore 019b7c --codex-home ~/.codex")
final class RestoreCommand extends TopicsCommand {
    @Parameters(paramLabel = "THREAD", description = "A thread's id, or a unique prefix of it.")
    String thread;

    @Option(
            names = "--revision",
            paramLabel = "N",
            description = "As it stood before its Nth rewrite, which `export --provenance` lists.")
    @Nullable
    Integer revision;

    CommandSpec command = CommandSpec.create();

    @Spec
    void addHomes(CommandSpec own) {
        command = own;
        HomeOptions.addTo(
                own,
                "1",
                format -> "Where to write a thread of " + format.title()
                        + ". No file with other content is overwritten.");
    }

    @Override
    void run() throws IOException, InterruptedException {
        var homes = new HashMap<Format, Path>();
        Formats.ALL.forEach(
                format -> HomeOptions.given(command, format).forEach(home -> homes.put(format, Path.of(home))));
        target.require(
                !homes.isEmpty(), "name the home to write to, as with --" + HomeOptions.nameOf(Formats.ALL.get(0)));
        try (Session session = read()) {
            String threadId = ThreadLookup.resolve(new ScannedSource(session.cluster), thread);
            Restore.thread(
                            session.cluster,
                            threadId,
                            revision == null
                                    ? null
                                    : Revision.of(session.cluster, threadId, revision)
                                            .rewrite(),
                            homes,
                            Screen::notice)
                    .forEach((file, written) ->
                            Screen.print((written ? "wrote  " : "kept   ") + Terminal.safe(file.toString())));
            Screen.flush();
            Screen.notice(
                    (session.cluster.masker().isOn()
                                    ? "secrets are masked"
                                    : "secrets that were shipped while masking was on are masked")
                            + ", so a file may not be the original. An agent that resumes it sees the masks, and may copy them into commands");
        }
    }
}
