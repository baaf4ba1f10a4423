package dev.turnlog.cli;

import dev.turnlog.read.query.Arguments;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Spec;

/** A command that asks about some threads. Its options are the API's parameters, and the same code reads them. */
abstract class QueryCommand extends TopicsCommand {
    static final String THREAD_STATUS =
            "status STATUS: Threads that are pending_init, running, completed, errored, interrupted or shutdown.\n";

    private static final String OF_THREADS = """
            folder DIR: Threads that work in this folder or under it.
            host NAME: Threads that were seen on this host.
            model NAME: Threads whose latest model is this. For search, those that ever had it.
            since TIME: Threads last updated at or after this: 2026-01-02, 2026-01-02T03:04:05Z, or an age such as 7d.
            until TIME: Threads last updated before this.
            repository NAME: Threads in this repository: its address, or an end such as acme/shop.
            branch NAME: Threads on this git branch.
            agent NAME: Threads of this agent, as its --NAME-home option names it.
            label NAME=VALUE: Threads that were first shipped with this label. It repeats.
            kind KIND: user, subagent, review, automation or internal.
            """;
    private static final Set<String> ANY_CASE = Set.of("status", "threadStatus", "kind", "agent", "role", "sort");

    private final String own;
    Arguments given = Arguments.of(name -> null);

    /** Each of a command's own options is a line: its name, its value's label if it takes one, and its help. */
    QueryCommand(String own) {
        this.own = own;
    }

    @Spec
    void addOptions(CommandSpec command) {
        (own + OF_THREADS).lines().forEach(line -> {
            String[] words = line.substring(0, line.indexOf(':')).split(" ", 2);
            command.addOption(OptionSpec.builder("--" + words[0])
                    .paramLabel(words[words.length - 1])
                    .type(words.length == 1 ? boolean.class : words[0].equals("label") ? String[].class : String.class)
                    .description(line.substring(line.indexOf(':') + 2))
                    .build());
        });
        given = new Arguments(name -> values(command, name), QueryCommand::flag);
    }

    private static List<String> values(CommandSpec command, String name) {
        OptionSpec option = command.findOption(flag(name));
        Object given = option == null ? null : option.getValue();
        return given instanceof String[] several
                ? List.of(several)
                : given == null ? List.of() : List.of(tidied(name, given.toString()));
    }

    private static String flag(String name) {
        return "--" + name.replaceAll("[A-Z]", "-$0").toLowerCase(Locale.ROOT);
    }

    private static String tidied(String name, String text) {
        // A folder of another host need not exist here, so only one that plainly means "here" is resolved.
        if (name.equals("folder") && text.startsWith(".")) {
            return Path.of(text).toAbsolutePath().normalize().toString();
        }
        return ANY_CASE.contains(name) ? text.toLowerCase(Locale.ROOT) : text;
    }
}
