package dev.turnlog.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import com.sun.net.httpserver.HttpServer;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A small OpenID Connect issuer on loopback. It signs in whoever asks, as the person that the test has named. */
public final class Issuer implements AutoCloseable {
    public final String url;
    public volatile String person = "{'sub':'1','email':'kim@example.com'}";
    public volatile long lifeSeconds = 600;
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private volatile RSAKey key;

    public Issuer() throws IOException, JOSEException {
        url = "http://127.0.0.1:" + server.getAddress().getPort();
        rotate();
        answer(
                "/.well-known/openid-configuration",
                () -> Script.json(
                        "{'issuer':'%1$s','jwks_uri':'%1$s/keys','authorization_endpoint':'%1$s/authorize','token_endpoint':'%1$s/token','id_token_signing_alg_values_supported':['RS256']}"
                                .formatted(url)));
        answer("/keys", () -> new JWKSet(key.toPublicJWK()));
        answer(
                "/token",
                () -> Json.object()
                        .put("access_token", "unused")
                        .put("token_type", "Bearer")
                        .put("expires_in", lifeSeconds)
                        .put("id_token", token(person)));
        server.createContext("/authorize", exchange -> {
            try (exchange) {
                Map<String, String> asked = Stream.of(
                                exchange.getRequestURI().getRawQuery().split("&", -1))
                        .map(pair -> pair.split("=", 2))
                        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
                exchange.getResponseHeaders()
                        .set(
                                "Location",
                                URLDecoder.decode(asked.get("redirect_uri"), UTF_8) + "?code=1&state="
                                        + asked.get("state"));
                exchange.sendResponseHeaders(302, -1);
            }
        });
        server.start();
    }

    private void answer(String path, Supplier<Object> json) {
        server.createContext(path, exchange -> {
            try (exchange) {
                exchange.getResponseHeaders().set("Content-Type", "application/json");
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody().write(json.get().toString().getBytes(UTF_8));
            }
        });
    }

    public void rotate() throws JOSEException {
        key = new RSAKeyGenerator(2048).keyID(UUID.randomUUID().toString()).generate();
    }

    /** These claims, in JSON with single quotes, go over those of a good token for the audience "turnlog". */
    public ObjectNode claims(String own) {
        return Json.object()
                .put("iss", url)
                .put("aud", "turnlog")
                .put("jti", UUID.randomUUID().toString())
                .put("exp", Instant.now().getEpochSecond() + lifeSeconds)
                .setAll(Script.json(own));
    }

    public String token(String claims) {
        try {
            var signed = new JWSObject(
                    new JWSHeader.Builder(JWSAlgorithm.RS256)
                            .keyID(key.getKeyID())
                            .build(),
                    new Payload(claims(claims).toString()));
            signed.sign(new RSASSASigner(key));
            return signed.serialize();
        } catch (JOSEException e) {
            throw new AssertionError(e);
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
