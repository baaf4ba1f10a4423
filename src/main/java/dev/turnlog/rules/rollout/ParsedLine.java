package dev.turnlog.rules.rollout;

import org.jspecify.annotations.Nullable;

/** The result of reading one line. */
public sealed interface ParsedLine {
    record Blank() implements ParsedLine {}

    record Unreadable(String cause) implements ParsedLine {}

    /**
     * A line and its envelope.
     *
     * @param ordinal the line's number in a paginated file, else -1
     * @param userFacing whether it is an {@code event_msg}, which shows that its file has events
     * @param bare whether it has no envelope, as in the first versions
     * @param inherited whether Codex marked it as a parent's context
     * @param trailing whether anything but whitespace follows its value
     */
    record Line(
            Event event,
            @Nullable String timestamp,
            long ordinal,
            boolean userFacing,
            boolean bare,
            boolean inherited,
            boolean trailing)
            implements ParsedLine {}
}
