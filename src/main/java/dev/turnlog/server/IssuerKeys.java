package dev.turnlog.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.ResourceRetriever;
import dev.turnlog.model.Failure;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import org.slf4j.LoggerFactory;

/** The keys that one issuer publishes. */
final class IssuerKeys {
    /** Anyone can send a token that makes a server ask, so it asks at most this often. */
    private static final Duration PAUSE = Duration.ofMillis(200);

    private static final Pattern SAFE_ADDRESS =
            Pattern.compile("(https://[^/?#@\\s]+|http://(localhost|127(\\.\\d{1,3}){3}|\\[::1])(:\\d+)?)(/\\S*)?");

    private final String issuer;
    private final ResourceRetriever web = new DefaultResourceRetriever(3000, 3000, 1 << 20);
    private volatile JWKSet known = new JWKSet();
    private long askedAt = System.nanoTime() - PAUSE.toNanos();
    private boolean hasAnswered = true;

    /** Whether a token can be accepted is not known now. */
    static final class Unreachable extends Failure {
        Unreachable() {
            super("the token's issuer cannot be asked now");
        }
    }

    IssuerKeys(String issuer) {
        this.issuer = issuer;
    }

    /** Whoever can change keys on their way can sign anything. */
    static boolean isSafe(String address) {
        return SAFE_ADDRESS.matcher(address).matches();
    }

    JWKSet known() {
        return known;
    }

    /** Its keys as of now. Those who ask at once share an answer. */
    JWKSet current() {
        long now = System.nanoTime();
        synchronized (this) {
            if (askedAt - now < 0) {
                LockSupport.parkNanos(askedAt + PAUSE.toNanos() - System.nanoTime());
                askedAt = System.nanoTime();
                ask();
            }
            if (!hasAnswered) {
                throw new Unreachable();
            }
            return known;
        }
    }

    private void ask() {
        try {
            JsonNode about = Json.objectIn(fetch(issuer.replaceFirst("/$", "") + "/.well-known/openid-configuration"));
            if (!about.path("issuer").asText().equals(issuer)
                    || !isSafe(about.path("jwks_uri").asText())) {
                throw new IOException("its configuration names another issuer, or no keys behind HTTPS");
            }
            known = JWKSet.parse(fetch(about.path("jwks_uri").asText()));
            hasAnswered = true;
        } catch (IOException | ParseException | IllegalArgumentException e) {
            if (hasAnswered) {
                LoggerFactory.getLogger(IssuerKeys.class)
                        .warn("the keys of {} cannot be read, so it lets nobody new in: {}", issuer, e.toString());
            }
            hasAnswered = false;
        }
    }

    private String fetch(String address) throws IOException {
        return web.retrieveResource(URI.create(address).toURL()).getContent();
    }
}
