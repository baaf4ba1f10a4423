package dev.turnlog.cli;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorFolder;
import dev.turnlog.model.Connection;
import dev.turnlog.ops.LateErasures;
import dev.turnlog.ops.Retirement;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import java.io.IOException;
import org.apache.kafka.common.utils.Utils;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "retire",
        description = "Delete a set of topics that a replay has replaced. --topic-prefix names the set that stays.",
        footer = "  turnlog retire turnlog --topic-prefix turnlog2 --delete")
final class RetireCommand extends TopicsCommand {
    @Parameters(index = "0", paramLabel = "OLD", description = "The prefix of the set that goes.")
    String old;

    @Option(names = "--delete", description = "Delete the topics. Without it, they are only listed.")
    boolean delete;

    @Override
    void run() throws IOException, InterruptedException {
        target.valid(() -> Connection.to("").withTopicPrefix(old));
        target.require(!old.equals(target.topicPrefix), "--topic-prefix must name the set that replaces " + old);
        try (Session session = read();
                Cluster retired = Cluster.connect(session.cluster.connection().withTopicPrefix(old))) {
            Retirement plan = Retirement.plan(retired, target.topicPrefix);
            if (delete) {
                plan.carryOut(retired);
                LateErasures.describe(session.cluster).forEach(Screen::notice);
                new ProcessorFolder(session.root.resolve("state"), retired).delete();
                Utils.delete(CacheFolder.of(session.root, old).root().toFile());
            }
            plan.topics().forEach(Screen::print);
            Screen.flush();
            Screen.say((delete ? "These topics are deleted. " : "With --delete, these topics go. ")
                    + (plan.inputReaders().isEmpty()
                            ? "The input is among them."
                            : "The input stays, for " + String.join(", ", plan.inputReaders()) + "."));
        }
    }
}
