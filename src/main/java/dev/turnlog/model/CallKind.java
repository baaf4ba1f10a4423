package dev.turnlog.model;

/** What sort of tool a call used. */
public enum CallKind {
    COMMAND,
    /** Also a patch that was run through the shell. */
    PATCH,
    /** A script that makes further calls, as in Codex's "code mode". */
    SCRIPT,
    MCP,
    WEB,
    OTHER
}
