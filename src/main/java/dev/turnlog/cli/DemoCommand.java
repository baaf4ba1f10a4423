package dev.turnlog.cli;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.CallKind;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MergeReport;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.model.View;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.format.TextFormat;
import dev.turnlog.read.open.ScannedSource;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.StreamsRunner;
import dev.turnlog.support.DataRoot;
import dev.turnlog.support.Scratch;
import dev.turnlog.transcript.Formats;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = "Merge the examples on a throwaway broker, and show what happened.",
        footer = "  turnlog demo")
final class DemoCommand implements Callable<Integer> {
    @Override
    public Integer call() throws IOException, InterruptedException {
        Path home = Path.of(System.getProperty("turnlog.home", "")).toAbsolutePath();
        Path examples = home.resolve("examples");
        var folders = new Folders(
                Formats.ALL.stream()
                        .collect(Collectors.toMap(
                                format -> format,
                                format -> List.of(examples.resolve(HomeOptions.nameOf(format))
                                        .toString()))),
                List.of(examples.resolve("snapshots").toString()));
        folders.requirePresent();
        Path root = Files.createTempDirectory("turnlog-demo");
        DataRoot.prepare(root, true);
        Scratch.keepIn(root);
        Screen.say("Starting a Kafka broker and reading examples/ ...");
        try (Session session =
                Session.embedded(root, DataFolder.Use.WRITE, DataFolder.Listening.DEFAULT, Connection.to(""))) {
            new TopicSetup(session.cluster, new TopicSetup.Layout(1, null)).prepare(null);
            var options = new StreamsRunner.Options(root.resolve("state"), true, true, 0, null);
            BackfillCommand.backfill(
                    session,
                    session.processing(session.cluster, options),
                    new Shipper.Options(folders, "demo", false, Shipper.LIVE_WINDOW_BYTES));
            try (HistoryReader reader = session.reader()) {
                HistoryThread merged = reader.threads().stream()
                        .filter(thread -> thread.merge().mode() == MergeReport.MergeMode.MERGED)
                        .findFirst()
                        .orElseThrow(() -> new Failure("no thread in " + examples + " has a snapshot to merge"));
                ThreadLookup.visit(
                        new ScannedSource(session.cluster), merged.threadId(), List.of(), DemoCommand::explain);
                Screen.print("\nWhat went wrong in the other examples, from the tables of calls and turns:");
                reader.with(List.of(Table.THREADS, Table.TURNS, Table.CALLS)).forEach(DemoCommand::listFailures);
            }
        } finally {
            org.apache.kafka.common.utils.Utils.delete(root.toFile());
        }
        Path here = Path.of("").toAbsolutePath();
        String turnlog = here.equals(home) ? "./turnlog" : "turnlog";
        String shown = quoted(examples.startsWith(here) ? here.relativize(examples) : examples);
        Screen.print("\nSee the examples in the viewer:\n  " + turnlog + " run --data-dir \"$(mktemp -d)\""
                + Formats.ALL.stream()
                        .map(HomeOptions::nameOf)
                        .map(name -> " --" + name + " " + shown + "/" + name)
                        .collect(Collectors.joining())
                + " --snapshots " + shown + "/snapshots --port 8080");
        Screen.print("Try it on your own files:\n  " + turnlog + " backfill && " + turnlog + " threads");
        Screen.flush();
        return 0;
    }

    private static void listFailures(Conversation conversation) {
        String title = Terminal.line(conversation.thread().title(), 40);
        conversation
                .rows(Table.CALLS)
                .filter(call -> call.status() == CallStatus.FAILED && call.command() != null)
                .forEach(call -> Screen.print("  A command of \"%s\" exited with %d: %s"
                        .formatted(title, call.exitCode(), Terminal.line(call.command(), 60))));
        conversation
                .rows(Table.CALLS)
                .filter(call -> call.status() == CallStatus.FAILED && call.kind() == CallKind.PATCH)
                .forEach(call -> Screen.print("  A patch of \"%s\", by %s, failed: %s"
                        .formatted(
                                title,
                                Formats.of(conversation).title(),
                                Terminal.line(String.join(", ", call.files()), 60))));
        conversation
                .rows(Table.TURNS)
                .filter(turn -> turn.status() == MessageStatus.FAILED)
                .forEach(turn -> Screen.print(
                        "  A turn of \"%s\" failed: %s".formatted(title, Terminal.line(turn.error(), 80))));
    }

    private static String quoted(Path path) {
        String text = Terminal.safe(path.toString());
        return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    private static void explain(Conversation conversation) {
        Screen.print("");
        new TextFormat(Screen::print, false).conversation(conversation, View.CANONICAL);
        Map<Source, Long> counts = conversation
                .messages(View.CANONICAL)
                .collect(Collectors.groupingBy(HistoryMessage::source, Collectors.counting()));
        long shared = conversation
                .messages(View.CANONICAL)
                .filter(message -> message.nativeId() != null)
                .count();
        Screen.print("\nThe rollout has " + conversation.count(View.NATIVE) + " messages and the snapshot "
                + counts.getOrDefault(Source.SNAPSHOT, 0L) + ". Their prompts align, and the history has "
                + conversation.count(View.CANONICAL) + ":");
        Screen.print("  [native]   " + counts.getOrDefault(Source.NATIVE, 0L)
                + " that cc-web had trimmed away come back from the rollout.");
        Screen.print("  [snapshot] " + shared + " that both have appear once, as cc-web saved them.");
        Screen.print("  [live]     " + counts.getOrDefault(Source.LIVE, 0L)
                + " of the running turn follows until cc-web saves it.");
    }
}
