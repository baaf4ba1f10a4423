package dev.turnlog.model;

/** Something about a thread that its reader should know. It goes when its cause does. */
public record Warning(String code, String detail) {}
