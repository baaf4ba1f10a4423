package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Hashes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a token file holds.
 *
 * @param byHash by the hash of each token, so that the time of a look-up tells nothing of any token
 */
record Tokens(Map<String, Pass> byHash, List<IssuerEntry> ofIssuers) {
    static String hash(String token) {
        return Hashes.sha256(token.getBytes(UTF_8));
    }

    /** It is empty for a token that is wrong. One that has expired is still known. */
    Optional<Pass> passOf(String token, IdentityTokens identities) {
        return Optional.ofNullable(byHash.get(hash(token)))
                .or(() -> identities
                        .claimsOf(
                                token,
                                ofIssuers.stream().map(IssuerEntry::issuer).toList())
                        .flatMap(this::passFor));
    }

    /** Joins the entries that name a person and are in force. If all have expired, it is the first of them. */
    private Optional<Pass> passFor(JsonNode claims) {
        List<Pass> passes = ofIssuers.stream()
                .flatMap(entry -> entry.passFor(claims).stream())
                .toList();
        return passes.stream()
                .filter(pass -> !pass.hasExpired())
                .reduce(Pass::plus)
                .or(() -> passes.stream().findFirst());
    }

    List<String> names() {
        return Stream.concat(
                        byHash.values().stream().map(Pass::entry),
                        ofIssuers.stream().map(IssuerEntry::name))
                .sorted()
                .toList();
    }
}
