package dev.turnlog.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The build runs this to write the shell completion script. */
public final class Completion {
    private Completion() {}

    public static void main(String[] args) throws IOException {
        Files.writeString(Path.of(args[0]), picocli.AutoComplete.bash("turnlog", Main.commandLine("")));
    }
}
