package dev.turnlog.model;

/** Who or what a thread works for. */
public enum ThreadKind {
    USER,
    SUBAGENT,
    REVIEW,
    AUTOMATION,
    /** One of Codex's own threads, such as its approval reviewer or its memory consolidation. */
    INTERNAL
}
