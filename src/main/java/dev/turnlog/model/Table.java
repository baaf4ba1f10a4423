package dev.turnlog.model;

import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** A compacted topic of flat JSON rows that say what happened. */
public final class Table<R extends TableRow> {
    public static final Table<ThreadRow> THREADS = new Table<>("threads", ThreadRow.class);
    public static final Table<TurnRow> TURNS = new Table<>("turns", TurnRow.class);
    public static final Table<CallRow> CALLS = new Table<>("calls", CallRow.class);
    public static final Table<MessageRow> MESSAGES = new Table<>("messages", MessageRow.class);
    public static final Table<UsageRow> USAGE = new Table<>("usage", UsageRow.class);
    public static final Table<FinishedTurn> FINISHED_TURNS = new Table<>("finished-turns", FinishedTurn.class);
    public static final Table<OriginRow> ORIGINS = new Table<>("origins", OriginRow.class);
    public static final List<Table<?>> ALL = List.of(THREADS, TURNS, CALLS, MESSAGES, USAGE, FINISHED_TURNS, ORIGINS);

    /** The tables from which {@code export} takes a thread's kind and how its calls went. */
    public static final List<Table<?>> IN_EXPORT = List.of(THREADS, CALLS);

    /** How a table writes a time, as in {@code 2026-01-02T03:04:05.678Z}. */
    public static final DateTimeFormatter TIME =
            new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

    private final String name;
    private final Class<R> rowType;

    private Table(String name, Class<R> rowType) {
        this.name = name;
        this.rowType = rowType;
    }

    /**
     * Finds a table by its name.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static Table<?> named(String name) {
        return ALL.stream()
                .filter(table -> table.name.equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(
                        "the tables are " + ALL.stream().map(Table::name).collect(Collectors.joining(", "))));
    }

    /** The name of its topic, less the set's prefix. */
    public String name() {
        return name;
    }

    public Class<R> rowType() {
        return rowType;
    }

    @Override
    public String toString() {
        return name;
    }
}
