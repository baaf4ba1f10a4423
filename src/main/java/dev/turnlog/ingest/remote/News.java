package dev.turnlog.ingest.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.ingest.ship.Uplink;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Redaction;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Json;
import dev.turnlog.support.Labels;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What a gateway answers, once Kafka has a request's records.
 *
 * @param records the sender's receipts since its cursor. With no cursor, also its records of the hosts topic.
 * @param more whether further receipts are waiting
 * @param startsOver whether the cursor was of no use, so that the receipts begin at the first
 * @param pauseMillis how long to gather lines before the next request
 * @param refused the threads whose records were dropped, and for each whether that is because it was erased
 */
public record News(
        Sender sender,
        Redaction redaction,
        List<Parcel> records,
        String cursor,
        boolean more,
        boolean startsOver,
        Map<String, Boolean> refused,
        long pauseMillis) {
    public JsonNode toJson() {
        ObjectNode json = Json.object()
                .put("name", sender.name())
                .put("cursor", cursor)
                .put("more", more)
                .put("pauseMillis", pauseMillis)
                .put("startsOver", startsOver);
        sender.labels().forEach(json.putObject("labels")::put);
        redaction
                .patterns()
                .forEach(json.putObject("redaction")
                        .put("revision", redaction.revision())
                        .put("on", redaction.on())
                        .putArray("patterns")::add);
        ArrayNode listed = json.putArray("records");
        records.forEach(record -> listed.addObject()
                .put("topic", record.topic().suffix())
                .put("key", record.key())
                .put("value", record.value()));
        ArrayNode dropped = json.putArray("refused");
        refused.forEach((threadId, isErased) ->
                dropped.addObject().put("threadId", threadId).put("erased", isErased));
        return json;
    }

    /** It is empty for any other text, such as a hotel's login page. */
    static Optional<News> parse(String text) {
        JsonNode json = Json.objectIn(text);
        JsonNode masking = json.path("redaction");
        if (!json.path("cursor").isTextual() || !masking.path("on").isBoolean()) {
            return Optional.empty();
        }
        return Optional.of(new News(
                new Sender(json.path("name").asText(), Labels.fromJson(json.path("labels"))),
                new Redaction(
                        masking.path("revision").asInt(),
                        masking.path("on").asBoolean(),
                        masking.path("patterns")
                                .valueStream()
                                .map(JsonNode::asText)
                                .toList()),
                json.path("records").valueStream().map(News::parcelIn).toList(),
                json.path("cursor").asText(),
                json.path("more").asBoolean(),
                json.path("startsOver").asBoolean(),
                json.path("refused")
                        .valueStream()
                        .collect(Collectors.toMap(
                                each -> each.path("threadId").asText(),
                                each -> each.path("erased").asBoolean())),
                Math.max(0, Math.min(10_000, json.path("pauseMillis").asLong()))));
    }

    private static Parcel parcelIn(JsonNode record) {
        return new Parcel(
                Parcel.topicNamed(record.path("topic").asText()),
                record.path("key").asText(),
                record.hasNonNull("value")
                        ? Base64.getDecoder().decode(record.path("value").asText())
                        : null);
    }

    /** Passes on what a shipper must know. A receipt that only a newer turnlog knows is left out, and its input only sent again. */
    public void tell(Uplink.Listener listener) {
        if (startsOver) {
            listener.startOver();
        }
        refused.forEach(listener::refused);
        for (Parcel record : records) {
            Receipt receipt = record.topic() != Topic.RECEIPTS || record.value() == null
                    ? null
                    : Codec.decodeIfKnown(record.value(), Receipt.class);
            if (receipt != null || record.value() == null) {
                listener.received(record.key(), receipt);
            }
        }
    }

    public static Map<String, HostRecord> hostRecordsIn(List<Parcel> records) {
        var byKey = new HashMap<String, HostRecord>();
        for (Parcel record : records) {
            HostRecord stored =
                    record.topic() == Topic.HOSTS ? Codec.decodeIfSound(record.value(), HostRecord.class) : null;
            if (stored != null) {
                byKey.put(record.key(), stored);
            }
        }
        return byKey;
    }
}
