package dev.turnlog.records;

import java.util.List;
import java.util.Locale;

/** The topics of one set. Their settings are in {@code topology/topics.json}. */
public enum Topic {
    ROLLOUT_EVENTS,
    SNAPSHOTS,
    PROMPTS,
    HISTORY,
    SET_ASIDE,
    CONTENT,
    /** It holds {@link Receipt}s, and was released under the name {@code files}. */
    RECEIPTS,
    DEAD_LETTERS,
    HOSTS,
    SETTINGS;

    /** What the topology writes. */
    public static final List<Topic> OUTPUTS = List.of(HISTORY, SET_ASIDE, CONTENT, RECEIPTS, DEAD_LETTERS);

    /** The outputs that together hold the conversations. */
    public static final List<Topic> CONVERSATIONS = List.of(HISTORY, SET_ASIDE, CONTENT);

    public String suffix() {
        return this == RECEIPTS ? "files" : name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A replayed set shares its input with the set that it came from. */
    public boolean isInput() {
        return this == ROLLOUT_EVENTS || this == SNAPSHOTS || this == PROMPTS;
    }
}
