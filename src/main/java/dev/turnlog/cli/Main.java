package dev.turnlog.cli;

import dev.turnlog.read.query.ThreadFilter;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.UsageMessageSpec;
import picocli.CommandLine.ScopeType;

/** Finds the command that is named, and runs it. */
@Command(
        name = "turnlog",
        description = "One canonical history from Codex rollouts and cc-web snapshots, on Kafka.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = CommandLines.Version.class,
        sortOptions = false,
        abbreviateSynopsis = true,
        usageHelpWidth = 100,
        footerHeading = "%nExample:%n",
        footer = "  turnlog backfill && turnlog threads")
public final class Main {
    /** The commands for one thing that a person may want to do. */
    private record Group(String purpose, List<Class<?>> commands) {}

    private static final List<Group> GROUPS = List.of(
            new Group(
                    "Try it, and read your own files",
                    List.of(DemoCommand.class, BackfillCommand.class, RunCommand.class, InspectCommand.class)),
            new Group(
                    "Find and read conversations",
                    List.of(
                            ThreadsCommand.class,
                            ShowCommand.class,
                            SearchCommand.class,
                            PromptsCommand.class,
                            TailCommand.class,
                            McpCommand.class)),
            new Group(
                    "Count and export",
                    List.of(
                            RowsCommand.Turns.class,
                            RowsCommand.Calls.class,
                            UsageCommand.class,
                            PricesCommand.class,
                            ExportCommand.class)),
            new Group(
                    "Run it on a cluster",
                    List.of(ShipCommand.class, GatewayCommand.class, ProcessCommand.class, ServeCommand.class)),
            new Group(
                    "Check and repair",
                    List.of(
                            StatusCommand.class,
                            DeadLettersCommand.class,
                            VerifyCommand.class,
                            CloseCommand.class,
                            AuditCommand.class,
                            BackupCommand.class,
                            LoadCommand.class,
                            ReplayCommand.class,
                            RestoreCommand.class)),
            new Group(
                    "Find secrets and remove data",
                    List.of(SecretsCommand.class, EraseCommand.class, RetireCommand.class)));

    private static final List<Class<?>> COMMANDS =
            GROUPS.stream().flatMap(group -> group.commands().stream()).toList();

    private Main() {}

    public static void main(String[] args) {
        CommandLines.run(() -> execute(args));
    }

    static int execute(String... args) {
        String wanted = args.length == 0 ? "" : args[0];
        if (wanted.equals("help")) {
            return args.length > 1 && !args[1].equals("help") ? execute(args[1], "--help") : execute("--help");
        }
        return commandLine(wanted).execute(args);
    }

    /** Building a command's model is slow, so only the one that is named is built. */
    static CommandLine commandLine(String wanted) {
        var line = new CommandLine(new Main());
        List<Class<?>> named = COMMANDS.stream()
                .filter(type -> type.getAnnotation(Command.class).name().equals(wanted))
                .toList();
        if (!wanted.equals("--help")) {
            (named.isEmpty() ? COMMANDS : named).forEach(line::addSubcommand);
        }
        line.getCommandSpec().usageMessage().customSynopsis("turnlog COMMAND [OPTIONS]");
        line.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST_HEADING, help -> "");
        line.getHelpSectionMap().put(UsageMessageSpec.SECTION_KEY_COMMAND_LIST, Main::commandList);
        return CommandLines.configured(line).registerConverter(Instant.class, Main::time);
    }

    private static String commandList(CommandLine.Help help) {
        var list = new StringBuilder();
        for (Group group : GROUPS) {
            var rows = new LinkedHashMap<String, String>();
            group.commands().stream()
                    .map(type -> type.getAnnotation(Command.class))
                    .forEach(command -> rows.put("%-12s".formatted(command.name()), command.description()[0]));
            list.append("%n%s:%n".formatted(group.purpose())).append(help.createTextTable(rows));
        }
        return list.toString();
    }

    private static Instant time(String text) {
        try {
            return ThreadFilter.time(text);
        } catch (IllegalArgumentException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }
}
