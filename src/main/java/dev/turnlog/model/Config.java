package dev.turnlog.model;

import org.jspecify.annotations.Nullable;

/** A thread's latest settings. */
public record Config(
        @Nullable String model,
        @Nullable String cwd,
        @Nullable String approvalPolicy,
        @Nullable String sandbox,
        @Nullable String collaborationMode) {

    public static final Config UNKNOWN = new Config(null, null, null, null, null);

    /** These settings, with those that the other has in their place. */
    public Config updatedBy(Config other) {
        return new Config(
                other.model != null ? other.model : model,
                other.cwd != null ? other.cwd : cwd,
                other.approvalPolicy != null ? other.approvalPolicy : approvalPolicy,
                other.sandbox != null ? other.sandbox : sandbox,
                other.collaborationMode != null ? other.collaborationMode : collaborationMode);
    }
}
