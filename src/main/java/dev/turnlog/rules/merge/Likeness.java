package dev.turnlog.rules.merge;

import dev.turnlog.records.Gist;
import dev.turnlog.records.Outline;

/** How much a saved answer's text says for a native one. */
enum Likeness {
    NONE,
    /** It holds the native text among much else, as many an answer holds "Done." */
    FAINT,
    /** One holds the other. "Reply 1" is inside "Reply 12", so this counts for less than equal text. */
    PARTIAL,
    EQUAL;

    static Likeness of(Gist saved, Outline answer) {
        if (!saved.overlaps(answer.gist())) {
            return NONE;
        }
        if (saved.sameAs(answer.gist())) {
            return EQUAL;
        }
        return !answer.growing() && saved.length() > 2L * answer.gist().length() ? FAINT : PARTIAL;
    }
}
