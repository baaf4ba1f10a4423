package dev.turnlog.streams.engine;

import dev.turnlog.model.Sighting;
import dev.turnlog.records.Ancestry;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.ParsedLine;
import dev.turnlog.rules.turn.Assembler;
import dev.turnlog.rules.turn.LineOrigin;
import dev.turnlog.streams.engine.EngineOutput.Fate;
import java.nio.ByteBuffer;
import java.util.function.Supplier;

/** Hands the line that has just ended to the rules, and accounts for it. */
final class LineApplier {
    /** How many unreadable lines and unknown types a thread names. The rest are counted. */
    private static final int NAMED = 20;

    private final ThreadUpdate thread;
    private final GenerationState state;
    private final Assembler assembler;
    private final long ownStart;

    LineApplier(
            ThreadUpdate thread,
            GenerationState state,
            NativeEntries entries,
            StoredFacts facts,
            ReplyPattern replies) {
        this.thread = thread;
        this.state = state;
        this.assembler = new Assembler(thread.id, state.assembly, entries, facts, replies);
        this.ownStart = state.generation.ancestry().length();
    }

    /** Accounts for a whole line, and hands it to the rules unless it was {@code used} before its line feed came. */
    void apply(ParsedLine reading, long length, boolean used, Supplier<ByteBuffer> bytes) {
        Fate fate = Fate.SKIPPED;
        if (reading instanceof ParsedLine.Unreadable unreadable) {
            fate = refuse(unreadable.cause(), length, bytes);
        } else if (reading instanceof ParsedLine.Line line) {
            if (!used) {
                use(line);
            }
            if (line.trailing()) {
                fate = refuse("more follows the line's JSON value", length, bytes);
            } else if (line.event() instanceof Event.Unknown) {
                fate = Fate.UNKNOWN_TYPE;
            } else if (!(line.event() instanceof Event.Skipped)) {
                fate = Fate.USED;
            }
        }
        thread.output.count(fate, length);
    }

    void use(ParsedLine.Line line) {
        if (line.event() instanceof Event.Unknown unknown) {
            boolean named =
                    state.unused.unknownTypes.size() < NAMED || state.unused.unknownTypes.containsKey(unknown.type());
            state.unused.unknownTypes.merge(named ? unknown.type() : "(others)", 1L, Long::sum);
        }
        assembler.apply(line, origin());
    }

    private LineOrigin origin() {
        Ancestry ancestry = state.generation.ancestry();
        if (state.line.lineStart >= ownStart) {
            return state.line.lineStart - ownStart < ancestry.copiedEnd() ? LineOrigin.COPIED : LineOrigin.OWN;
        }
        if (place().segment().threadId().equals(thread.id)) {
            return LineOrigin.EARLIER;
        }
        return ancestry.context() ? LineOrigin.CONTEXT : LineOrigin.INHERITED;
    }

    /** The file that the line is in, and its offset there. */
    private record Place(Ancestry.Segment segment, long offset) {}

    private Place place() {
        long offset = state.line.lineStart;
        for (Ancestry.Segment segment : state.generation.ancestry().segments()) {
            if (offset < segment.length()) {
                return new Place(segment, offset);
            }
            offset -= segment.length();
        }
        return new Place(
                new Ancestry.Segment(thread.id, state.generation.rolloutId(), state.generation.fileName(), 0), offset);
    }

    private Fate refuse(String cause, long length, Supplier<ByteBuffer> bytes) {
        Place place = place();

        String rolloutId = place.segment().rolloutId();
        Sighting seen =
                state.accepted.files.get(state.accepted.files.size() - 1).sighting();
        String path =
                state.line.lineStart >= ownStart ? seen.path() : place.segment().fileName();
        thread.deadLetter(new DeadLetter(
                thread.id,
                rolloutId,
                seen.host(),
                path,
                place.offset(),
                length,
                cause,
                length <= DeadLetter.KEPT_BYTES ? bytes.get() : null));
        if (++state.unused.unreadableLines <= NAMED) {
            state.unused.firstUnreadable.add(
                    "rollout " + rolloutId + ", bytes " + place.offset() + " to " + (place.offset() + length));
        }
        if (state.unused.firstDamage == null) {
            state.unused.firstDamage = state.assembly.timeline.nextPosition;
        }
        return Fate.UNREADABLE;
    }
}
