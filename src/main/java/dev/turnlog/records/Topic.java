package dev.turnlog.records;

import java.util.List;
import java.util.Locale;

/** The topics of one set, which share a name prefix. Their Kafka settings are in {@code topology/topics.json}. */
public enum Topic {
    ROLLOUT_EVENTS,
    SNAPSHOTS,
    PROMPTS,
    HISTORY,
    SET_ASIDE,
    CONTENT,
    /** Holds the {@link Receipt}s. In Kafka this topic is named {@code files}. */
    RECEIPTS,
    DEAD_LETTERS,
    HOSTS,
    SETTINGS,
    CONTROL,
    STATUS;

    /** What the topology writes. */
    public static final List<Topic> OUTPUTS =
            List.of(HISTORY, SET_ASIDE, CONTENT, RECEIPTS, DEAD_LETTERS, CONTROL, STATUS);

    /** The outputs that together hold the conversations. */
    public static final List<Topic> CONVERSATIONS = List.of(HISTORY, SET_ASIDE, CONTENT);

    public String suffix() {
        return this == RECEIPTS ? "files" : name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether this topic holds shipped input. A set made by a replay shares these topics with the original set. */
    public boolean isInput() {
        return this == ROLLOUT_EVENTS || this == SNAPSHOTS || this == PROMPTS;
    }
}
