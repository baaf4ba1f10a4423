package dev.turnlog.kafka;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Label;
import java.io.IOException;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/** Record headers that hold JSON. They carry what the frozen schemas of released records have no field for. */
public final class JsonLabels {
    private static final ObjectMapper MAPPER =
            new ObjectMapper().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

    private JsonLabels() {}

    public static Label of(String name, Object value) {
        return new Label(name, MAPPER.valueToTree(value).toString());
    }

    public static <T> Optional<T> in(ConsumerRecord<String, byte[]> record, String name, Class<T> type) {
        Header header = record.headers().lastHeader(name);
        try {
            return header == null ? Optional.empty() : Optional.of(MAPPER.readValue(header.value(), type));
        } catch (IOException e) {
            throw new Failure("the header " + name + " of a record in " + record.topic() + " cannot be read", e);
        }
    }
}
