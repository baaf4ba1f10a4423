package dev.turnlog.ingest.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.model.Failure;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URLEncoder;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Makes one request of a gateway at a time, and tells what may pass from what will not. */
public record GatewayClient(HttpRoute route, String token, String host) {
    private static final Duration ANSWER = Duration.ofSeconds(60);
    private static final int ANSWER_BYTES = 8 << 20;

    /** The same request may succeed later. */
    static final class NotNow extends Exception {
        enum Kind {
            BUSY,
            TOO_LARGE,
            TOO_SLOW,
            UNTRUSTED,
            UNREACHABLE
        }

        final Kind kind;
        final Duration retryAfter;

        NotNow(Kind kind, String cause, Duration retryAfter) {
            super(cause);
            this.kind = kind;
            this.retryAfter = retryAfter;
        }
    }

    /**
     * Throws a {@link Failure} if no later try can succeed.
     *
     * @param wantsCurrent whether the answer must have all receipts up to now
     */
    News exchange(List<Parcel> parcels, String cursor, boolean wantsCurrent) throws NotNow, InterruptedException {
        try {
            HttpRequest request = route.request(Protocol.RECORDS_PATH + "?host=" + URLEncoder.encode(host, UTF_8)
                            + "&cursor=" + URLEncoder.encode(cursor, UTF_8) + "&current=" + wantsCurrent)
                    .timeout(ANSWER)
                    .header("Authorization", "Bearer " + token)
                    .header(Protocol.VERSION_HEADER, Integer.toString(Protocol.VERSION))
                    .header("Content-Type", "application/zstd")
                    .POST(HttpRequest.BodyPublishers.ofByteArray(Parcel.pack(parcels)))
                    .build();
            return newsIn(answerTo(request), cursor.isEmpty());
        } catch (HttpConnectTimeoutException | ConnectException e) {
            throw new NotNow(NotNow.Kind.UNREACHABLE, "no gateway answers at " + route.url, Duration.ZERO);
        } catch (HttpTimeoutException e) {
            throw new NotNow(NotNow.Kind.TOO_SLOW, "the gateway at " + route.url + " stopped answering", Duration.ZERO);
        } catch (IOException e) {
            boolean isUntrusted = Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
                    .anyMatch(CertificateException.class::isInstance);
            throw isUntrusted
                    ? new NotNow(
                            NotNow.Kind.UNTRUSTED,
                            "the certificate of " + route.url
                                    + " is not trusted, or is for another name; --ca-file names a company's own authority",
                            Duration.ZERO)
                    : new NotNow(
                            NotNow.Kind.UNREACHABLE,
                            "the connection to " + route.url + " failed: " + e.getMessage(),
                            Duration.ZERO);
        }
    }

    /** A request's own timeout ends with the answer's headers, and a connection may also stall after those. */
    private HttpResponse<byte[]> answerTo(HttpRequest request) throws IOException, InterruptedException {
        return route.client.send(
                request,
                head -> head.headers().firstValueAsLong("Content-Length").orElse(0) > ANSWER_BYTES
                        ? HttpResponse.BodySubscribers.replacing(new byte[0])
                        : withDeadline());
    }

    private static HttpResponse.BodySubscriber<byte[]> withDeadline() {
        HttpResponse.BodySubscriber<byte[]> body = HttpResponse.BodySubscribers.ofByteArray();
        var unused = body.getBody().toCompletableFuture().orTimeout(ANSWER.toSeconds(), TimeUnit.SECONDS);
        return body;
    }

    private News newsIn(HttpResponse<byte[]> answer, boolean isFirst) throws NotNow {
        String text = new String(answer.body(), UTF_8);
        int status = answer.statusCode();
        Optional<News> news = status == 200 ? News.parse(text) : Optional.empty();
        if (news.isPresent()) {
            return news.get();
        }
        String error = Json.objectIn(text).path("error").textValue();
        String cause = error != null && status != 404
                ? "the gateway at " + route.url + (status == 401 ? " refuses the token" : " says: " + error)
                : status == 407
                        ? "the proxy in HTTPS_PROXY asks for a login"
                        : route.url + " answers with status " + status + ", and not as a gateway does";
        // What a proxy says in the gateway's place may pass, as during a deployment.
        if (status >= 300
                && status < 500
                && !Set.of(408, 413, 429).contains(status)
                && (isFirst || (error != null && status != 404))) {
            throw new Failure(cause);
        }
        throw new NotNow(
                status == 413 ? NotNow.Kind.TOO_LARGE : error != null ? NotNow.Kind.BUSY : NotNow.Kind.UNREACHABLE,
                cause,
                Duration.ofSeconds(answer.headers()
                        .firstValue("Retry-After")
                        .filter(seconds -> seconds.matches("\\d{1,2}"))
                        .map(Long::parseLong)
                        .orElse(0L)));
    }

    @Override
    public String toString() {
        return route.url;
    }
}
