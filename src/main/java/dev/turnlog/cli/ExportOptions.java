package dev.turnlog.cli;

import dev.turnlog.model.Conversation;
import dev.turnlog.model.View;
import dev.turnlog.read.format.Atif;
import dev.turnlog.read.format.HtmlFormat;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.MarkdownFormat;
import java.util.function.Consumer;
import picocli.CommandLine.Option;

/** The options that say how a conversation is printed. */
final class ExportOptions {
    enum Format {
        JSONL,
        MARKDOWN,
        HTML,
        ATIF
    }

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "jsonl, the default; markdown; html, as one inert page; or atif, as one trajectory a line.")
    Format format = Format.JSONL;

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
            switch (format) {
                case JSONL -> source.accept(conversation -> json.conversation(conversation, view, notes, provenance));
                case ATIF -> source.accept(conversation -> json.line(new Atif(conversation, view, notes)));
                case MARKDOWN ->
                    source.accept(
                            conversation -> new MarkdownFormat(Screen::print).conversation(conversation, view, notes));
                case HTML -> {
                    var page = new HtmlFormat(Screen::print);
                    source.accept(conversation -> page.conversation(conversation, view, notes));
                    page.end();
                }
            }
        } finally {
            Screen.flush();
        }
    }
}
