package dev.turnlog.client;

import java.util.UUID;

/**
 * The details with which a {@link ThreadStore} creates a thread.
 *
 * @param threadId a UUID, since Codex resumes no other id
 * @param originator the name of the program that writes it
 * @param modelProvider the provider with which Codex will resume it, as Codex's configuration names it
 */
public record NewThread(String threadId, String cwd, String originator, String modelProvider) {
    public NewThread {
        if (!UUID.fromString(threadId).toString().equals(threadId)) {
            throw new IllegalArgumentException("a thread id is a UUID in lower case");
        }
    }

    /** Describes a thread in this working folder, with a new id and Codex's default model provider. */
    public static NewThread in(String cwd, String originator) {
        return new NewThread(UUID.randomUUID().toString(), cwd, originator, "openai");
    }
}
