package dev.turnlog.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import org.jspecify.annotations.Nullable;

/** A thread's name and git details. In an update, a null leaves that detail as it is. */
public record ThreadMetadata(
        @Nullable String name,
        @Nullable String gitBranch,
        @Nullable String gitCommit,
        @Nullable String gitOrigin) {
    public ThreadMetadata {
        if (name != null && name.length() > Limits.PATH_CHARS) {
            throw new IllegalArgumentException("a name has at most " + Limits.PATH_CHARS + " characters");
        }
    }

    public static ThreadMetadata named(String name) {
        return new ThreadMetadata(name, null, null, null);
    }

    /** Returns the git details that are set as JSON. Rollouts and the app server name two of the fields differently. */
    ObjectNode git(String commitField, String originField) {
        ObjectNode git = Json.object()
                .put("branch", gitBranch)
                .put(commitField, gitCommit)
                .put(originField, gitOrigin);
        git.removeNulls();
        return git;
    }
}
