package dev.turnlog.server;

import java.time.Instant;

/**
 * What a token that is accepted stands for.
 *
 * @param entry its name in the token file
 * @param who the same, or for an identity token the name of the person or the job
 */
record Pass(String entry, String who, Scope scope, Instant expires) {
    static final Pass WITHOUT_LOGIN = new Pass("", "", Scope.ALL, Instant.MAX);

    boolean hasExpired() {
        return !Instant.now().isBefore(expires);
    }

    /** What both allow, under this one's names. It ends when either does, so that its scope is then looked up again. */
    Pass plus(Pass other) {
        return new Pass(entry, who, scope.plus(other.scope), expires.isBefore(other.expires) ? expires : other.expires);
    }
}
