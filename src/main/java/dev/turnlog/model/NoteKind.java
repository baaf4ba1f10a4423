package dev.turnlog.model;

public enum NoteKind {
    COMPACTION,
    ROLLBACK,
    SHELL_COMMAND,
    INJECTED,
    AGENT_MAIL,
    STRAY_RESULT,
    REASONING
}
