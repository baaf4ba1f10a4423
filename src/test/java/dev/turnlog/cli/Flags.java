package dev.turnlog.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Every command and flag, as a line each. */
public final class Flags {
    private Flags() {}

    public static List<String> all() {
        var lines = new ArrayList<String>();
        Main.commandLine("").getSubcommands().forEach((name, command) -> {
            lines.add("command " + name);
            command.getCommandSpec().options().stream()
                    .flatMap(option -> Arrays.stream(option.names()))
                    .forEach(flag -> lines.add("flag " + name + " " + flag));
        });
        return lines;
    }
}
