package dev.turnlog.cli;

import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.BackupFile;
import dev.turnlog.ops.Load;
import dev.turnlog.ops.Totals;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.support.Scratch;
import dev.turnlog.transcript.RefusedFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.BooleanSupplier;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
        name = "load",
        description = "Make a new set of a backup, on any broker. Run it again to go on after a kill.",
        footer = "  turnlog load history.backup --bootstrap-servers kafka:9092 --partitions 24")
final class LoadCommand extends TopicsCommand {
    @Parameters(paramLabel = "FILE", description = "- is standard input, which is first copied to the data folder.")
    Path file = Path.of("");

    @Mixin
    LayoutOptions layout = new LayoutOptions();

    @Override
    void run() throws IOException, InterruptedException {
        TopicSetup.Layout shape = layout.layout(target);
        var process = new ProcessOptions();
        process.layout = layout;
        target.site().prepare();
        try (BackupFile backup = checked();
                Session session = Repairing.openToWrite(target, process, null)) {
            var load = new Load(backup, session.cluster);
            load.prepare(shape, Screen::notice);
            try (Processing processing = process.open(target, session, false)) {
                BooleanSupplier stop = Waits.stopOf(session, processing);
                BooleanSupplier showing = () -> {
                    Screen.progress("Loading", backup.position(), backup.size());
                    return stop.getAsBoolean();
                };
                if (!load.send(showing, processing::start) || !Waits.untilSettled(processing, stop, "Building")) {
                    throw new Failure("stopped before the end; run it again to go on");
                }
            }
            load.finish();
            Totals.read(session.cluster).describe().forEach(Screen::say);
        }
    }

    /** Nothing is sent before all is checked, so what comes through a pipe must be kept. */
    private BackupFile checked() {
        boolean isPiped = file.toString().equals("-");
        try {
            if (!isPiped && Files.isRegularFile(file)) {
                return new BackupFile(Files.newByteChannel(file));
            }
            try (InputStream in = isPiped ? System.in : Files.newInputStream(file)) {
                SeekableByteChannel copy = Scratch.newFile();
                in.transferTo(Channels.newOutputStream(copy));
                return new BackupFile(copy);
            }
        } catch (IOException e) {
            throw new Failure(file + ": " + RefusedFile.cause(e), e);
        }
    }
}
