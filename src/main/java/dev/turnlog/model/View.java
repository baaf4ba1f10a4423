package dev.turnlog.model;

/** The two ways to see a thread. */
public enum View {
    /** Earlier native messages, then the snapshot, then the live turn. */
    CANONICAL,
    /** Every message of the rollout, whatever the snapshot says. */
    NATIVE
}
