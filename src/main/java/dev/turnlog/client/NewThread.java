package dev.turnlog.client;

import java.util.UUID;

/**
 * What a thread is created with.
 *
 * @param threadId a UUID, since Codex resumes no other id
 * @param originator the name of the program that writes it
 */
public record NewThread(String threadId, String cwd, String originator) {
    public NewThread {
        if (!UUID.fromString(threadId).toString().equals(threadId)) {
            throw new IllegalArgumentException("a thread id is a UUID in lower case");
        }
    }

    public static NewThread in(String cwd, String originator) {
        return new NewThread(UUID.randomUUID().toString(), cwd, originator);
    }
}
