package dev.turnlog.records;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Table;
import dev.turnlog.support.Json;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One record of the audit topic, which is JSON. It holds no text of a thread or a query.
 *
 * @param id equal in each copy of a record, since a copy may be made twice
 * @param token the entry of the token file
 * @param route the pattern of the path, {@code /ws}, or the command
 * @param address the client's as the server sees it, which behind a proxy is the proxy's
 * @param unrecorded how many refusals before this one came too fast for a record of their own
 */
public record AuditRecord(
        String id,
        Instant time,
        @Nullable String who,
        @Nullable String token,
        Kind kind,
        String route,
        @Nullable String address,
        List<String> threads,
        long unrecorded) {
    public enum Kind {
        READ,
        /** A list has shown the threads' titles, or cut texts of their turns or calls. */
        LIST,
        SEARCH,
        REFUSED,
        ERASURE
    }

    /** Who does something, and by which way. */
    public record Actor(
            @Nullable String who,
            @Nullable String token,
            String route,
            @Nullable String address) {
        public AuditRecord did(Kind kind, List<String> threads, long unrecorded) {
            return new AuditRecord(
                    UUID.randomUUID().toString(), Instant.now(), who, token, kind, route, address, threads, unrecorded);
        }
    }

    public ObjectNode toJson() {
        ObjectNode json = Json.object()
                .put("id", id)
                .put("time", Table.TIME.format(time))
                .put("who", who)
                .put("token", token)
                .put("kind", Json.word(kind))
                .put("route", route)
                .put("address", address);
        threads.forEach(json.putArray("threads")::add);
        return json.put("unrecorded", unrecorded);
    }

    /** It is empty for a record that this release cannot read. */
    public static Optional<AuditRecord> parse(byte @Nullable [] value) {
        JsonNode json = Json.objectIn(value == null ? "" : new String(value, UTF_8));
        try {
            return Optional.of(new AuditRecord(
                    json.path("id").asText(),
                    Instant.parse(json.path("time").asText()),
                    json.path("who").textValue(),
                    json.path("token").textValue(),
                    Kind.valueOf(json.path("kind").asText().toUpperCase(Locale.ROOT)),
                    json.path("route").asText(),
                    json.path("address").textValue(),
                    json.path("threads").valueStream().map(JsonNode::asText).toList(),
                    json.path("unrecorded").asLong()));
        } catch (IllegalArgumentException | DateTimeParseException unreadable) {
            return Optional.empty();
        }
    }
}
