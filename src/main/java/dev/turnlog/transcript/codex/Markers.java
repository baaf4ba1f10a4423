package dev.turnlog.transcript.codex;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognizes text that Codex itself added to a conversation, by its tags and fixed phrases. */
final class Markers {
    private static final List<String> TAGS = List.of(
            "user_instructions",
            "environment_context",
            "skill",
            "recommended_plugins",
            "user_shell_command",
            "turn_aborted",
            "subagent_notification",
            "agent_message_board_notification",
            "goal_context",
            "codex_internal_context",
            "hook_prompt",
            "user_action");

    private static final List<String> OPENINGS = List.of(
            "Warning: The maximum number of unified exec processes you can keep open is",
            "Warning: Your account was flagged for potentially high-risk cyber activity",
            "Another language model started to solve this problem");

    private static final Pattern TAG = Pattern.compile("<([A-Za-z_][\\w-]{0,100})[ >]");

    /** Codex keeps blocks with these tags in a response item, but strips them from the matching event. */
    private static final List<String> HIDDEN_TAGS = List.of("proposed_plan", "oai-mem-citation");

    private Markers() {}

    static boolean isInjected(String text) {
        String trimmed = text.strip();
        Matcher tag = TAG.matcher(trimmed);
        if (tag.lookingAt()) {
            String name = tag.group(1).toLowerCase(Locale.ROOT);
            return (TAGS.contains(name) || name.startsWith("external_")) && between(trimmed, "<", "</" + name + ">");
        }
        return between(trimmed, "# AGENTS.md instructions", "</INSTRUCTIONS>")
                || between(
                        trimmed,
                        "Warning: apply_patch was requested via ",
                        "Use the apply_patch tool instead of exec_command.")
                || OPENINGS.stream().anyMatch(trimmed::startsWith);
    }

    static boolean isShellCommand(String text) {
        return between(text, "<user_shell_command>", "</user_shell_command>");
    }

    static boolean wrapsImage(String text) {
        return text.equals("</image>") || (text.startsWith("<image") && text.endsWith(">") && text.indexOf('\n') < 0);
    }

    /** Whether this is the placeholder turn id that Codex gives to items injected while no turn is running. */
    static boolean isOutsideTurns(@Nullable String turnId) {
        return turnId != null && turnId.startsWith("auto-compact-");
    }

    /** Whether a migration made this id up, for a turn that had no start event. It is unique only in its file. */
    static boolean isInventedTurn(@Nullable String turnId) {
        return turnId != null && turnId.startsWith("rollout-");
    }

    /** Whether this is the notice that Codex 0.47 writes after a compaction, disguised as the model's own text. */
    static boolean announcesCompaction(List<String> fragments) {
        return fragments.equals(List.of("Compact task completed"));
    }

    /** Whether this is the marker that Codex's importer puts after another agent's session, as if the model said it. */
    static boolean marksImport(String text) {
        return text.strip().equals("<EXTERNAL SESSION IMPORTED>");
    }

    /** Whether a call's output was written before its command ended, as the header that Codex put on it shows. */
    static boolean leavesCommandRunning(String output) {
        if (!output.startsWith("Chunk ID:") && !output.startsWith("Wall time:") && !output.startsWith("Command:")) {
            return false;
        }
        int end = output.indexOf("\nOutput:");
        String header = end < 0 ? output : output.substring(0, end);
        return header.contains("\nProcess running with session ID") || header.endsWith("\naborted by user");
    }

    static boolean proposesPlan(String text) {
        return text.contains("<proposed_plan>");
    }

    /** Strips the hidden blocks from a response item's text, so that it can be compared with its event's text. */
    static String asShown(String text) {
        String shown = text;
        for (String tag : HIDDEN_TAGS) {
            shown = without(shown, "<" + tag + ">", "</" + tag + ">");
        }
        return shown;
    }

    private static String without(String text, String open, String close) {
        if (!text.contains(open)) {
            return text;
        }
        var kept = new StringBuilder();
        int from = 0;
        for (int start = text.indexOf(open); start >= 0; start = text.indexOf(open, from)) {
            kept.append(text, from, start);
            int end = text.indexOf(close, start);
            from = end < 0 ? text.length() : end + close.length();
        }
        return kept.append(text, from, text.length()).toString();
    }

    static boolean between(String text, String start, String end) {
        String trimmed = text.strip();
        int last = trimmed.length() - end.length();
        return last >= start.length()
                && trimmed.regionMatches(true, 0, start, 0, start.length())
                && trimmed.regionMatches(true, last, end, 0, end.length());
    }
}
