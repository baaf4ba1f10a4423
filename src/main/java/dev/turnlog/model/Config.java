package dev.turnlog.model;

import org.jspecify.annotations.Nullable;

/** A thread's settings. A null field is unknown or, in an update, left as it is. */
public record Config(
        @Nullable String model,
        @Nullable String cwd,
        @Nullable String approvalPolicy,
        @Nullable String sandbox,
        @Nullable String collaborationMode) {

    public static final Config UNKNOWN = new Config(null, null, null, null, null);

    /** Returns these settings, overridden by each of the other's fields that is not null. */
    public Config updatedBy(Config other) {
        return new Config(
                other.model != null ? other.model : model,
                other.cwd != null ? other.cwd : cwd,
                other.approvalPolicy != null ? other.approvalPolicy : approvalPolicy,
                other.sandbox != null ? other.sandbox : sandbox,
                other.collaborationMode != null ? other.collaborationMode : collaborationMode);
    }
}
