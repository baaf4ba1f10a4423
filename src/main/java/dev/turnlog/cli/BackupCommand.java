package dev.turnlog.cli;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ops.Backup;
import dev.turnlog.ops.BackupFile;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.console.StopSignal;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = "Write all that the history is built from into one file, while everything runs.",
        footer = "  turnlog backup history.backup")
final class BackupCommand extends TopicsCommand {
    @Parameters(
            paramLabel = "FILE",
            description = "An earlier backup there is replaced once this one is whole. - is standard output.")
    Path file = Path.of("");

    @Override
    void run() throws IOException, InterruptedException {
        boolean isPiped = file.toString().equals("-");
        target.require(
                !isPiped || !Boolean.getBoolean("turnlog.terminalOut"),
                "a backup is not for a terminal; name a file, or use a pipe");
        target.require(!Files.isDirectory(file), file + " is a folder; name a file");
        target.require(
                isPiped || !Files.isRegularFile(file) || BackupFile.mayReplace(file),
                file + " is there and is no backup; name another file");
        try (Session session = read()) {
            var backup = new Backup(session.cluster, StopSignal::requested, Screen.countdown("Backing up"));
            if (isPiped) {
                backup.writeTo(Screen.OUT);
            } else if (Files.exists(file) && !Files.isRegularFile(file)) {
                try (OutputStream pipe = Files.newOutputStream(file)) {
                    backup.writeTo(pipe);
                }
            } else {
                replace(Files.exists(file) ? file.toRealPath() : file.toAbsolutePath(), backup);
            }
        }
    }

    private static void replace(Path file, Backup backup) throws IOException {
        // A temporary file is its owner's alone.
        Path part = Files.createTempFile(requireNonNull(file.getParent()), file.getFileName() + ".", ".part");
        try (FileChannel out = FileChannel.open(part, StandardOpenOption.WRITE)) {
            backup.writeTo(Channels.newOutputStream(out));
            out.force(true);
            Files.move(part, file, StandardCopyOption.ATOMIC_MOVE);
            Screen.say("Wrote " + Terminal.bytes(out.size()) + " to " + file + ".");
        } finally {
            Files.deleteIfExists(part);
        }
    }
}
