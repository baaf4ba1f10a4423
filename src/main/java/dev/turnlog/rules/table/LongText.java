package dev.turnlog.rules.table;

import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Message;

/**
 * The text of a message that is too long to stand in its own record.
 *
 * @param before the text without its last fragment, since the rules may yet take that back
 */
public record LongText(Excerpt text, Excerpt before) {
    public static LongText of(String whole) {
        return new LongText(Excerpt.of(whole, Excerpt.MESSAGE_CHARS), Excerpt.EMPTY);
    }

    static LongText of(Excerpt before, String fragment) {
        return new LongText(
                before.plus(before.chars() == 0 ? "" : Message.JOINT, fragment, Excerpt.MESSAGE_CHARS), before);
    }
}
