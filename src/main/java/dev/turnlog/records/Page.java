package dev.turnlog.records;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The newest parts of a message, and a link to those before them. A full page moves to the content topic and is never
 * written again, so one more line costs the same however long its turn is.
 */
public record Page(Payload.@Nullable Blob previous, List<Part> parts) {
    public static final Page EMPTY = new Page(null, List.of());

    /** The newest page is sent again with each line, so it is small. Readers take pages of any size. */
    private static final int FULL_CHARS = 4 << 10;

    /** Appends a part. The last part is always on the newest page, where it can still be replaced. */
    public Page plus(Part part, ContentStore contents) {
        if (weight() >= FULL_CHARS) {
            return new Page(contents.put(this), List.of(part));
        }
        var more = new ArrayList<Part>(parts.size() + 1);
        more.addAll(parts);
        more.add(part);
        return new Page(previous, more);
    }

    public Page withoutLast() {
        return new Page(previous, parts.subList(0, parts.size() - 1));
    }

    /** Adds a tool call's output. Usually the call is the last part and takes it. Otherwise the result is a part of its own. */
    Page answer(Part.Result result, ContentStore contents) {
        if (!parts.isEmpty()
                && parts.get(parts.size() - 1) instanceof Part.Tool call
                && call.output() == null
                && call.callId().equals(result.callId())) {
            var answered = new ArrayList<>(parts);
            answered.set(
                    parts.size() - 1,
                    new Part.Tool(call.callId(), call.name(), call.input(), result.output(), call.parentCallId()));
            return new Page(previous, answered);
        }
        return plus(result, contents);
    }

    /** Estimates how many characters the parts add to their record. */
    public int weight() {
        int weight = 0;
        for (Part held : parts) {
            weight += held.weight();
        }
        return weight;
    }
}
