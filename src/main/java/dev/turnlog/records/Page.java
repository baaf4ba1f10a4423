package dev.turnlog.records;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The newest parts of a message, and a link to those before them. A full page moves to the content topic and is never
 * written again, so one more line costs the same however long its turn is. Only a further output for a recent call
 * replaces a few full pages by new ones.
 */
public record Page(Payload.@Nullable Blob previous, List<Part> parts) {
    public static final Page EMPTY = new Page(null, List.of());

    public static final int FULL_CHARS = 24 << 10;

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

    /**
     * Adds a tool call's output. Usually the call is the last part and is updated in place. Otherwise the output is
     * appended as a {@link Part.Result}.
     */
    public Page answer(String callId, Payload output, ContentStore contents) {
        if (!parts.isEmpty()
                && parts.get(parts.size() - 1) instanceof Part.Tool call
                && call.output() == null
                && call.callId().equals(callId)) {
            var answered = new ArrayList<>(parts);
            answered.set(
                    parts.size() - 1, new Part.Tool(callId, call.name(), call.input(), output, call.parentCallId()));
            return new Page(previous, answered);
        }
        return plus(new Part.Result(callId, output), contents);
    }

    /** The newest output that this page holds for a call. The calls that a script made do not count. */
    public @Nullable Payload outputOf(String callId) {
        int index = indexOfOutput(callId);
        return index < 0 ? null : outputIn(parts.get(index), callId);
    }

    /** Replaces the output that {@link #outputOf} finds. */
    public Page withOutput(String callId, Payload output) {
        int index = indexOfOutput(callId);
        var changed = new ArrayList<>(parts);
        changed.set(
                index,
                parts.get(index) instanceof Part.Tool call
                        ? new Part.Tool(callId, call.name(), call.input(), output, null)
                        : new Part.Result(callId, output));
        return new Page(previous, changed);
    }

    private int indexOfOutput(String callId) {
        int index = parts.size() - 1;
        while (index >= 0 && outputIn(parts.get(index), callId) == null) {
            index--;
        }
        return index;
    }

    private static @Nullable Payload outputIn(Part part, String callId) {
        if (part instanceof Part.Tool call
                && call.parentCallId() == null
                && call.callId().equals(callId)) {
            return call.output();
        }
        return part instanceof Part.Result result && result.callId().equals(callId) ? result.output() : null;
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
