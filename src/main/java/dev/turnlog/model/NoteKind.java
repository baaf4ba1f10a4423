package dev.turnlog.model;

/** What a {@link HistoryNote} records. */
public enum NoteKind {
    /** The agent replaced the model's context with a summary. The history keeps the earlier messages. */
    COMPACTION,
    /** The user undid one or more turns. */
    ROLLBACK,
    /** The user ran a shell command directly. */
    SHELL_COMMAND,
    /** Context that was given to the model, and that no human sent as a prompt. */
    INJECTED,
    /** A message to a sub-agent from its parent or a sibling. */
    AGENT_MAIL,
    /** A tool result that could not be attached to a call. */
    STRAY_RESULT,
    /** Reasoning that led to no text and no tool call. */
    REASONING
}
