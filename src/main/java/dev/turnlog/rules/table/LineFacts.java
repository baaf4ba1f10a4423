package dev.turnlog.rules.table;

import dev.turnlog.model.Config;
import dev.turnlog.rules.rollout.ParsedLine;
import dev.turnlog.support.Times;
import org.jspecify.annotations.Nullable;

/** The line that the rules are at. */
final class LineFacts {
    final ParsedLine.Line line;
    final Config config;
    final boolean own;
    final boolean inherited;
    private boolean timeIsParsed;
    private @Nullable Long time;

    LineFacts(ParsedLine.Line line, Config config, boolean own, boolean inherited) {
        this.line = line;
        this.config = config;
        this.own = own;
        this.inherited = inherited;
    }

    /** Parsing a time is slow, and many lines need none. */
    @Nullable
    Long time() {
        if (!timeIsParsed) {
            time = Times.tableMillis(line.timestamp());
            timeIsParsed = true;
        }
        return time;
    }
}
