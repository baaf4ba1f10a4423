package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.support.Hashes;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What a token file holds.
 *
 * @param byHash by the hash of each token, so that the time of a look-up tells nothing of any token
 */
record Tokens(Map<String, Holder> byHash) {
    /** Whom a token is for. */
    record Holder(String name, Scope scope) {}

    static String hash(String token) {
        return Hashes.sha256(token.getBytes(UTF_8));
    }

    Optional<Scope> scopeOf(String token) {
        return Optional.ofNullable(byHash.get(hash(token))).map(Holder::scope);
    }

    List<String> names() {
        return byHash.values().stream().map(Holder::name).sorted().toList();
    }
}
