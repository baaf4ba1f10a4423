package dev.turnlog.records;

/** How far a shipper is with the files that it has found, while it is behind. */
public record Backlog(long doneBytes, long foundBytes) {}
