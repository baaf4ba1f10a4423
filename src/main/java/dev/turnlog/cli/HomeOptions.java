package dev.turnlog.cli;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.support.DataRoot;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.Layout;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** An option {@code --AGENT-home} for each agent that is registered. */
final class HomeOptions {
    static String nameOf(Format format) {
        return format.agent() + "-home";
    }

    static void addTo(CommandSpec command, String arity, Function<Format, String> description) {
        Formats.ALL.forEach(format -> command.addOption(OptionSpec.builder("--" + nameOf(format))
                .paramLabel("DIR")
                .arity(arity)
                .type(List.class)
                .auxiliaryTypes(String.class)
                .converters(new NoFlag())
                .description(description.apply(format))
                .build()));
    }

    static List<String> given(CommandSpec command, Format format) {
        return requireNonNullElse(command.findOption("--" + nameOf(format)).getValue(), List.of());
    }

    static Path defaultOf(Format format) {
        Layout.DefaultHome home = format.layout().defaultHome();
        String named = System.getenv().getOrDefault(home.variable(), "");
        return named.isEmpty() ? Path.of(DataRoot.userHome(System.getenv()), home.folder()) : Path.of(named);
    }
}
