package dev.turnlog.history;

import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Message;
import dev.turnlog.records.Part;
import dev.turnlog.records.Payload;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Whether what one copy of a file has said still stands in a later copy, which may say more.
 *
 * @param masksMayDiffer whether the two may have been masked by different rules
 */
public record Survival(boolean masksMayDiffer, BiPredicate<String, String> differOnlyInMasks) {
    /** Older pages cannot be read back, so they are compared by their hashes. */
    public boolean ofMessage(Message before, Message after) {
        if (!before.role().equals(after.role())
                || !same(before.body().previous(), after.body().previous())) {
            return false;
        }
        Iterator<Part> later = after.body().parts().iterator();
        for (Part part : before.body().parts()) {
            boolean found = false;
            while (!found && later.hasNext()) {
                found = ofPart(part, later.next());
            }
            if (!found) {
                return false;
            }
        }
        return true;
    }

    /** For a message that has gone on into further pages. Its text and the rows of its calls stand in for its parts. */
    public boolean ofGrownMessage(
            Message before, Message after, HistoryStore earlier, long earlierCalls, HistoryStore later) {
        String text = before.text();
        String longer = after.text();
        if (Objects.equals(before.body().previous(), after.body().previous())
                || (text != null
                        && longer != null
                        && !same(text, longer.substring(0, Math.min(text.length(), longer.length()))))) {
            return false;
        }
        for (long number = earlierCalls - 1;
                number >= 0 && earlier.calls().get(number).messageId.equals(before.id());
                number--) {
            Call call = earlier.calls().get(number);
            if (later.calls()
                            .find(
                                    call.callId,
                                    other -> same(call.input, other.input)
                                            && (call.output == null || same(call.output, other.output)))
                    == null) {
                return false;
            }
        }
        return true;
    }

    /** A rollback in the later copy's own lines is no rewrite. */
    public static boolean isUndone(Message message, HistoryStore later) {
        Turn turn = message.turnId() == null ? null : later.turn(message.turnId());
        return turn != null && turn.keptRuns == 0;
    }

    private boolean ofPart(Part before, Part after) {
        if (before instanceof Part.Text text && after instanceof Part.Text other) {
            return same(text.text(), other.text());
        } else if (before instanceof Part.Reasoning text && after instanceof Part.Reasoning other) {
            return same(text.text(), other.text());
        } else if (before instanceof Part.Result result && after instanceof Part.Result other) {
            return result.callId().equals(other.callId()) && same(result.output(), other.output());
        } else if (before instanceof Part.Tool call && after instanceof Part.Tool other) {
            return call.callId().equals(other.callId())
                    && call.name().equals(other.name())
                    && same(call.input(), other.input())
                    && (call.output() == null || same(call.output(), other.output()));
        } else if (before instanceof Part.Image image && after instanceof Part.Image other) {
            return Objects.equals(image.data(), other.data()) && same(image.path(), other.path());
        }
        return false;
    }

    /** A mask is as long as its secret, and that is all that can be told of a long text. */
    private boolean same(@Nullable Payload one, @Nullable Payload other) {
        if (one instanceof Payload.Inline text && other instanceof Payload.Inline second) {
            return same(text.text(), second.text());
        }
        return Objects.equals(one, other)
                || (masksMayDiffer
                        && one instanceof Payload.Blob blob
                        && other instanceof Payload.Blob second
                        && blob.size() == second.size());
    }

    private boolean same(Excerpt one, @Nullable Excerpt other) {
        return other != null && (masksMayDiffer ? one.chars() == other.chars() : one.equals(other));
    }

    private boolean same(String one, String other) {
        return one.equals(other) || (masksMayDiffer && differOnlyInMasks.test(one, other));
    }
}
