package dev.turnlog.cli;

import dev.turnlog.format.JsonFormat;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.View;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** The options that say how a conversation is printed. */
final class ExportOptions {
    @Option(
            names = "--view",
            paramLabel = "VIEW",
            description = "canonical, the default, or native: every message of the rollout.")
    View view = View.CANONICAL;

    @Option(names = "--notes", description = "Also print compactions, rollbacks, shell commands and injected items.")
    boolean notes;

    @Option(names = "--provenance", description = "Also print hosts, paths and the archived flag.")
    boolean provenance;

    /** Prints the conversations that the source hands over. */
    void print(Consumer<Consumer<Conversation>> source) {
        var json = new JsonFormat(Screen.OUT);
        try {
            source.accept(conversation -> json.conversation(conversation, view, notes, provenance));
        } finally {
            Screen.flush();
        }
    }
}
