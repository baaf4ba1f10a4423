package dev.turnlog.rules.rollout;

import org.jspecify.annotations.Nullable;

/** The result of parsing one rollout line, which is blank, unreadable, or an event. */
public sealed interface ParsedLine {
    record Blank() implements ParsedLine {}

    record Unreadable(String cause) implements ParsedLine {}

    /**
     * A readable line, with the facts from its envelope, the outer object in which Codex wraps each payload.
     *
     * @param ordinal the line's number in a paginated file, or -1
     * @param turnId the turn that the line says it belongs to, whatever its type
     * @param userFacing whether it is an {@code event_msg}, which proves that this file records events at all
     * @param bare whether it has no envelope, as in the earliest Codex versions
     * @param inherited whether Codex marked it as context that was taken over from a parent thread
     * @param trailing whether anything but whitespace follows its JSON value
     */
    record Line(
            Event event,
            @Nullable Fact fact,
            @Nullable String timestamp,
            long ordinal,
            @Nullable String turnId,
            boolean userFacing,
            boolean bare,
            boolean inherited,
            boolean trailing)
            implements ParsedLine {}
}
