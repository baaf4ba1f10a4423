package dev.turnlog.records;

import dev.turnlog.model.Table;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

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
    STATUS,
    THREADS,
    TURNS,
    CALLS,
    MESSAGES,
    USAGE,
    FINISHED_TURNS,
    ERASURES,
    ORIGINS,
    AUDIT;

    /** The topics of the {@link Table}s. */
    public static final List<Topic> TABLES = List.of(THREADS, TURNS, CALLS, MESSAGES, USAGE, FINISHED_TURNS, ORIGINS);

    /** What the topology writes. */
    public static final List<Topic> OUTPUTS = Stream.concat(
                    Stream.of(HISTORY, SET_ASIDE, CONTENT, RECEIPTS, DEAD_LETTERS, CONTROL, STATUS), TABLES.stream())
            .toList();

    /** The outputs that together hold the conversations. */
    public static final List<Topic> CONVERSATIONS = List.of(HISTORY, SET_ASIDE, CONTENT);

    public static Topic of(Table<?> table) {
        return TABLES.get(Table.ALL.indexOf(table));
    }

    /** The table that this topic holds. It must be one of {@link #TABLES}. */
    public Table<?> table() {
        return Table.ALL.get(TABLES.indexOf(this));
    }

    /** Whether a thread's head has a sum of this topic's records, by which a reader tells that a change is whole. */
    public boolean isSummed() {
        return this == HISTORY || this == SET_ASIDE;
    }

    public static Optional<Topic> withSuffix(String suffix) {
        return Stream.of(values())
                .filter(topic -> topic.suffix().equals(suffix))
                .findFirst();
    }

    public String suffix() {
        return this == RECEIPTS ? "files" : name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether this topic holds what nothing else can give again. A set made by a replay shares these topics with the original set. */
    public boolean isInput() {
        return this == ROLLOUT_EVENTS || this == SNAPSHOTS || this == PROMPTS || this == ERASURES || this == AUDIT;
    }
}
