package dev.turnlog.model;

/** The two ways to see a thread. */
public enum View {
    /** The merged history: native messages from before the snapshot, the snapshot, then the unsaved newest turn. */
    CANONICAL,
    /** Every message of the rollout, whatever the snapshot says. */
    NATIVE
}
