package dev.turnlog.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnlog.records.TextHeader;
import java.util.Optional;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/** Reads the {@link TextHeader}s of a record. */
public final class TextHeaders {

    private TextHeaders() {}

    public static Optional<String> in(Headers headers, String name) {
        return Optional.ofNullable(headers.lastHeader(name)).map(Header::value).map(value -> new String(value, UTF_8));
    }

    /** The offset that an erasure has copied a record from, or -1. */
    public static long copyOf(Headers headers) {
        return in(headers, TextHeader.COPY_OF)
                .filter(text -> text.matches("\\d{1,18}"))
                .map(Long::parseLong)
                .orElse(-1L);
    }

    public static TextHeader ofJson(String name, Object value) {
        return new TextHeader(name, new ObjectMapper().valueToTree(value).toString());
    }

    public static <T> Optional<T> jsonIn(Headers headers, String name, Class<T> type) {
        return in(headers, name).map(json -> Uncheck.get(() -> new ObjectMapper().readValue(json, type)));
    }
}
