package dev.turnlog.cli;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.Replay;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.streams.topology.Processing;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "replay",
        description = "Rebuild the history from the input topics into a new set. Run it again to resume.",
        footer = "  turnlog replay --to turnlog2 --without 019b7c3e-5d1a-7f20-9c41-0a5e6f7d8b90")
final class ReplayCommand implements Callable<Integer> {
    @Option(names = "--to", required = true, paramLabel = "PREFIX", description = "The new set's prefix.")
    String to;

    @Option(
            names = "--without",
            paramLabel = "THREAD",
            arity = "1..*",
            description = "Also copy the input, less these threads. Give whole ids.")
    List<String> without = new ArrayList<>();

    @Mixin
    TargetOptions target = new TargetOptions();

    @Mixin
    ProcessOptions process = new ProcessOptions();

    @Override
    public Integer call() throws IOException, InterruptedException {
        process.check(target);
        target.valid(() -> Connection.to("").withTopicPrefix(to));
        target.require(!to.equals(target.topicPrefix), "--to must differ from the current prefix");
        try (Session session = target.read();
                Cluster fresh = Cluster.connect(session.cluster.connection().withTopicPrefix(to))) {
            var replay = new Replay(session.cluster, fresh, without);
            Set<String> unknown = replay.unknownThreads();
            if (!unknown.isEmpty()) {
                throw new Failure("there is no thread " + String.join(", ", unknown) + "; --without takes whole ids");
            }
            session.prepareSet(fresh);
            replay.prepare(process.replyPattern, process.layout.layout(target));
            Screen.say("Replaying " + target.topicPrefix + " into " + to + ".");
            try (var processing = new Processing(fresh, process.options(session, false))) {
                BooleanSupplier stop = () -> {
                    session.checkSpace();
                    return StopSignal.requested();
                };
                if (!replay.copyInput(stop, Screen.countdown("Copying"))
                        || !processing.drain(stop, Screen.countdown("Replaying"))) {
                    throw new Failure("stopped before the end; run it again to go on");
                }
            }
            report(replay.compare());
        }
        return 0;
    }

    private void report(Replay.Comparison comparison) {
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
