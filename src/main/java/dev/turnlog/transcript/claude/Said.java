package dev.turnlog.transcript.claude;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.NoteKind;
import dev.turnlog.records.Message;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a line with the user's role is. Claude Code gives that role to much that no user has sent. */
sealed interface Said {
    record Results() implements Said {}

    record Prompt(String text) implements Said {}

    record Aside(NoteKind kind, String text) implements Said {}

    record Abort() implements Said {}

    /** The end of a sub-agent or of a command in the background. */
    record Notification(String text) implements Said {}

    Pattern INJECTED = Pattern.compile("<command-name>|<local-command-|<[\\w-]{1,100}-hook>|Stop hook feedback:");

    Pattern COORDINATOR = Pattern.compile(
            "(?s)The coordinator sent a message[^\\n]*\\n(.*?)(?:\\n\\nAddress this before completing[^\\n]*)?");

    String ABORT = "[Request interrupted by user";

    /** It is null for a line that has neither the user's role nor queued input. */
    static @Nullable Said in(ClaudeLine line) {
        if (!line.is("user") && !line.isQueued()) {
            return null;
        }
        if (line.content().blocks("tool_result").findAny().isPresent()) {
            return new Results();
        }
        String text = line.content().text(Message.JOINT);
        String origin = line.fields().path("origin").path("kind").asText();
        // A person can type anything, so what the line says was typed is not judged by its text.
        String telltale = line.fields().hasNonNull("promptSource") ? "" : text;
        if (line.isQueued()) {
            String mode = line.fields().path("attachment").path("commandMode").asText("");
            if (mode.equals("prompt")) {
                return new Prompt(text);
            }
            return text.startsWith("<task-notification>") ? new Notification(text) : new Aside(NoteKind.INJECTED, text);
        } else if (origin.equals("coordinator")) {
            Matcher task = COORDINATOR.matcher(text);
            return new Prompt(task.matches() ? task.group(1) : text);
        } else if (line.has("isCompactSummary")) {
            return new Aside(NoteKind.COMPACTION, text);
        } else if (line.has("isMeta") || INJECTED.matcher(telltale).lookingAt()) {
            return new Aside(NoteKind.INJECTED, text);
        } else if (telltale.startsWith("<bash-")) {
            return new Aside(NoteKind.SHELL_COMMAND, text);
        } else if (telltale.startsWith(ABORT)) {
            return new Abort();
        } else if (origin.equals("task-notification") || telltale.startsWith("<task-notification>")) {
            return new Notification(text);
        }
        String command = text.startsWith("<command-message>") ? inTag(text, "command-name") : null;
        return new Prompt(
                command == null ? text : (command + " " + requireNonNullElse(inTag(text, "command-args"), "")).strip());
    }

    /** A tag's text may quote its own end, and no other tag's text stands before a short one. */
    static @Nullable String inTag(String text, String tag) {
        int start = text.indexOf("<" + tag + ">");
        int end = tag.equals("result") || tag.equals("command-args")
                ? text.lastIndexOf("</" + tag + ">")
                : text.indexOf("</" + tag + ">", start);
        return start < 0 || end < start ? null : text.substring(start + tag.length() + 2, end);
    }

    /** Whether a line begins a turn where there is none. */
    static boolean beginsTurn(ClaudeLine line) {
        if (line.is("assistant")) {
            return ClaudeReader.isOutput(line);
        }
        Said said = in(line);
        return said instanceof Prompt
                || said instanceof Notification
                || (said instanceof Aside aside
                        && aside.kind() != NoteKind.COMPACTION
                        && line.fields().hasNonNull("turnOrigin"));
    }
}
