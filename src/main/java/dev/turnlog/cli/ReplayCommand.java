package dev.turnlog.cli;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.LateErasures;
import dev.turnlog.ops.Replay;
import dev.turnlog.ops.Totals;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.records.Control;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.Processing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "replay",
        description = "Rebuild the history from the input topics: in place, or with --to into a new set.",
        footer = "  turnlog replay --thread 019b7c")
final class ReplayCommand extends TopicsCommand {
    @Option(names = "--thread", paramLabel = "ID", description = "Rebuild only this thread. A unique prefix is enough.")
    @Nullable
    String thread;

    @Option(
            names = "--skip-unknown",
            description = "With --thread: leave its records of unknown schemas among the dead letters, and go on.")
    boolean skipUnknown;

    @Option(
            names = "--to",
            paramLabel = "PREFIX",
            description = "Build a new set under this prefix. Run it again to resume.")
    @Nullable
    String to;

    @Option(
            names = "--without",
            paramLabel = "THREAD",
            arity = "1..*",
            converter = NoFlag.class,
            description = "Also copy the input, less these threads. Give whole ids.")
    List<String> without = new ArrayList<>();

    @Mixin
    ProcessOptions process = new ProcessOptions();

    @Override
    void run() throws IOException, InterruptedException {
        process.check(target);
        target.require(to == null || thread == null, "--thread rebuilds in place, so it cannot go with --to");
        target.require(to != null || without.isEmpty(), "--without needs --to");
        target.require(thread != null || !skipUnknown, "--skip-unknown needs --thread");
        if (to == null) {
            inPlace();
        } else {
            intoNewSet(to);
        }
    }

    private void inPlace() throws IOException, InterruptedException {
        try (Session session = read()) {
            String threadId = thread == null ? null : ThreadLookup.resolveStored(session.cluster, thread);
            // Preparing would make a set that does not exist.
            session.cluster.requireSet();
            session.upgradeEmbedded();
            try (Processing processing = process.open(target, session, false)) {
                if (!session.becomeOnlyWriter() && processing.findsOtherRules()) {
                    hasFailed = true;
                    return;
                }
                Waits.forOtherWriter(session, processing);
                processing.request(
                        threadId == null
                                ? Control.RebuildRequest.ALL
                                : Control.RebuildRequest.of(threadId, skipUnknown));
                hasFailed = !RebuildDisplay.await(
                        processing, Waits.stopOf(session), id -> threadId == null || id.equals(threadId));
                Totals.read(session.cluster).describe().forEach(Screen::say);
            }
        }
    }

    private void intoNewSet(String to) throws IOException, InterruptedException {
        target.valid(() -> Connection.to("").withTopicPrefix(to));
        target.require(!to.equals(target.topicPrefix), "--to must differ from the current prefix");
        try (Session session = read();
                Cluster fresh = Cluster.connect(session.cluster.connection().withTopicPrefix(to))) {
            var replay = new Replay(session.cluster, fresh, without);
            Set<String> unknown = replay.unknownThreads();
            if (!unknown.isEmpty()) {
                throw new Failure("there is no thread " + String.join(", ", unknown) + "; --without takes whole ids");
            }
            session.upgradeEmbedded();

            replay.prepare(process.replyPattern, process.layout.layout(target), Screen::notice);
            process.redaction.store(fresh);
            Screen.say("Replaying " + target.topicPrefix + " into " + to + ".");
            try (var processing = session.processing(fresh, process.options(session, session.isEmbedded(), false))) {
                BooleanSupplier stop = Waits.stopOf(session);
                if (!replay.copyInput(stop, Screen.countdown("Copying"))
                        || !Waits.untilSettled(processing, stop, "Replaying")) {
                    throw new Failure("stopped before the end; run it again to go on");
                }
            }
            report(to, replay.compare());
            LateErasures.describe(fresh).forEach(Screen::notice);
        }
    }

    private static void report(String to, Replay.Comparison comparison) {
        comparison.differing().forEach((id, how) -> Screen.print(id + "  " + how));
        comparison
                .heirs()
                .forEach((id, source) ->
                        Screen.print(id + "  inherited from the erased " + source + ", and may still hold its text"));
        Screen.flush();
        Screen.say("The set " + to + " has " + Terminal.count(comparison.threads(), "thread")
                + ". Threads that differ from the old set: "
                + comparison.differing().size() + ". Use it with --topic-prefix " + to + ".");
    }
}
