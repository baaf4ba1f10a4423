package dev.turnlog.rules.turn;

import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.ParsedLine;

/**
 * Tells a thread's own lines from those that it took from another thread. A fork shows what it inherited, while for a
 * sub-agent that is only context. Inherited lines come first, so {@link #inheritedBefore} stops moving once the thread's
 * own lines begin.
 */
public final class Inheritance {
    /** Entries before this position were inherited. */
    public long inheritedBefore;

    private boolean subagent;
    private long firstOwnOrdinal;
    private boolean inCopy;

    void read(Event.Header header) {
        subagent |= header.subagent();
        firstOwnOrdinal = Math.max(firstOwnOrdinal, header.firstOwnOrdinal());
    }

    /** Refines what the shipper stated. That marks only the start of the last copied turn, whose rest is copied too. */
    LineOrigin originOf(ParsedLine.Line line, LineOrigin stated, boolean sawTurnEvents) {
        inCopy = stated == LineOrigin.COPIED || (inCopy && !Assembler.canEndCopy(line.event(), sawTurnEvents));
        boolean beforeOwn = line.ordinal() >= 0 && line.ordinal() < firstOwnOrdinal;
        if (subagent && (inCopy || beforeOwn || line.inherited())) {
            return LineOrigin.CONTEXT;
        }
        return inCopy ? LineOrigin.INHERITED : stated;
    }

    void inheritedUpTo(long position) {
        inheritedBefore = position;
    }
}
