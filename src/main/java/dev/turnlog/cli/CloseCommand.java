package dev.turnlog.cli;

import dev.turnlog.kafka.RecordSender;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.SilentThreads;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.Processing;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "close",
        description = "End the turns of running threads that have gone silent. Without --yes it only lists them.",
        footer = "  turnlog close --silent-for 12h --yes")
final class CloseCommand extends TopicsCommand {
    @Option(
            names = "--silent-for",
            paramLabel = "AGE",
            required = true,
            description =
                    "How long nothing has been added, such as 12h, or since when. A further line opens a turn again.")
    Instant since;

    @Option(names = "--yes", description = "Close them.")
    boolean yes;

    @Override
    void run() throws IOException, InterruptedException {
        target.require(!since.isAfter(Instant.now()), "--silent-for cannot be in the future");
        try (Session session = read()) {
            List<SilentThreads.Silent> silent = SilentThreads.since(session.cluster, since);
            List<String> lines = silent.stream()
                    .map(each -> each.closure().threadId() + "  silent since " + Terminal.time(each.updatedAt()))
                    .distinct()
                    .toList();
            lines.forEach(Screen::print);
            Screen.flush();
            if (yes && !silent.isEmpty()) {
                close(session, silent);
            }
            Screen.say(
                    yes
                            ? "Closed " + Terminal.count(lines.size(), "thread") + "."
                            : "With --yes, this closes " + Terminal.count(lines.size(), "thread")
                                    + ". Nothing has changed.");
        }
    }

    /** With the embedded broker there may be no other processor, so it waits until the history has the closures. */
    private void close(Session session, List<SilentThreads.Silent> silent) throws IOException, InterruptedException {
        session.upgradeEmbedded();
        try (var sender = new RecordSender(session.cluster, false)) {
            silent.forEach(each -> sender.post(each.closure()));
            sender.flush();
        }
        if (session.isEmbedded()) {
            try (Processing processing = new ProcessOptions().open(target, session, false)) {
                Waits.forOtherWriter(session, processing);
                BooleanSupplier stop = Waits.stopOf(session, processing);
                if (!processing.drain(stop, lag -> {})) {
                    throw new Failure("stopped before the end; the next processor closes them");
                }
                if (session.becomeOnlyWriter()) {
                    RebuildDisplay.await(processing, stop, thread -> false);
                }
            }
        }
    }
}
