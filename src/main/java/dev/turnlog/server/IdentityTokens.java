package dev.turnlog.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.source.ImmutableJWKSet;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.turnlog.support.Json;
import java.text.ParseException;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Checks the signatures of identity tokens. Each new token is held against its issuer's keys as they are then, and is
 * remembered until it expires.
 */
final class IdentityTokens {
    /** No key that is published can serve as a shared secret. */
    private static final Set<JWSAlgorithm> ALGORITHMS = Stream.of(JWSAlgorithm.Family.RSA, JWSAlgorithm.Family.EC)
            .flatMap(Set::stream)
            .collect(Collectors.toSet());

    private final Map<String, IssuerKeys> issuers = new ConcurrentHashMap<>();
    private final Map<String, JsonNode> accepted = new ConcurrentHashMap<>();

    /** Forged tokens must not keep all of the server's threads waiting for an issuer. */
    private final Semaphore strangers = new Semaphore(16);

    /** It is empty unless one of these issuers has signed the token, and that is in force. */
    Optional<JsonNode> claimsOf(String token, Collection<String> trusted) {
        String hash = Tokens.hash(token);
        return Optional.ofNullable(accepted.get(hash))
                .or(() -> verified(token, trusted).map(claims -> {
                    accepted.values().removeIf(IdentityTokens::hasExpired);
                    accepted.put(hash, claims);
                    return claims;
                }));
    }

    private static boolean hasExpired(JsonNode claims) {
        return claims.path("exp").asLong() <= Instant.now().getEpochSecond();
    }

    private Optional<JsonNode> verified(String token, Collection<String> trusted) {
        SignedJWT signed;
        try {
            signed = SignedJWT.parse(token);
        } catch (ParseException | RuntimeException noSuchToken) {
            return Optional.empty();
        }
        JsonNode claims = Json.objectIn(signed.getPayload().toString());
        String issuer = claims.path("iss").asText();
        if (!trusted.contains(issuer) || hasExpired(claims)) {
            return Optional.empty();
        }
        IssuerKeys keys = issuers.computeIfAbsent(issuer, IssuerKeys::new);
        boolean isStranger = !isSignedBy(keys.known(), signed);
        if (isStranger && !strangers.tryAcquire()) {
            throw new IssuerKeys.Unreachable();
        }
        try {
            return isSignedBy(keys.current(), signed) ? Optional.of(claims) : Optional.empty();
        } finally {
            strangers.release(isStranger ? 1 : 0);
        }
    }

    /** This also refuses a token that is not in force yet. */
    private static boolean isSignedBy(JWKSet keys, SignedJWT token) {
        var check = new DefaultJWTProcessor<SecurityContext>();
        check.setJWSTypeVerifier(
                new DefaultJOSEObjectTypeVerifier<>(JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null));
        check.setJWSKeySelector(new JWSVerificationKeySelector<>(ALGORITHMS, new ImmutableJWKSet<>(keys)));
        try {
            check.process(token, null);
            return true;
        } catch (BadJOSEException | JOSEException refused) {
            return false;
        }
    }
}
