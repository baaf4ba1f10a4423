package dev.turnlog.model;

/** A problem with a thread that its reader should know of. The warning disappears once its cause is gone. */
public record Warning(String code, String detail) {}
