package dev.turnlog.model;

/**
 * A row of one of the {@link Table}s. Its components are the table's columns, which {@code schemas/tables} explains. What
 * the files do not say is null.
 */
public sealed interface TableRow permits ThreadRow, TurnRow, CallRow, MessageRow, UsageRow, FinishedTurn, OriginRow {
    String threadId();

    /** The row's key in its topic: the key columns, joined by slashes. */
    String key();
}
