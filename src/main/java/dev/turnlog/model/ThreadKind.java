package dev.turnlog.model;

/** Who or what a thread works for. */
public enum ThreadKind {
    USER,
    SUBAGENT,
    REVIEW,
    AUTOMATION,
    /** One of the agent's own threads, such as Codex's approval reviewer or its memory consolidation. */
    INTERNAL
}
