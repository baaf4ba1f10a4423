package dev.turnlog.gateway;

import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/**
 * How far a sender has been given its receipts. It is made of Kafka's offsets, so every copy of the gateway understands it.
 *
 * @param topicId that of the files topic
 * @param hour when it was given, in hours since 1970
 */
record Cursor(String topicId, long hour, List<Long> offsets) {
    /** Kafka keeps a tombstone for a day by default, and a sender that has missed one must start over. */
    private static final int HOURS = 12;

    static Cursor atStart(String topicId, int partitions) {
        return new Cursor(topicId, hourNow(), Collections.nCopies(partitions, 0L));
    }

    private static long hourNow() {
        return TimeUnit.MILLISECONDS.toHours(System.currentTimeMillis());
    }

    Cursor movedTo(List<Long> later) {
        return new Cursor(topicId, hourNow(), later);
    }

    /** Reads a cursor of the same topic. It is empty for any other, and for one that is too old. */
    Optional<Cursor> read(String text) {
        List<String> fields = List.of(text.split("\\.", -1));
        if (fields.size() != offsets.size() + 2
                || !fields.get(0).equals(topicId)
                || !fields.stream().skip(1).allMatch(field -> field.matches("\\d{1,14}"))) {
            return Optional.empty();
        }
        return Optional.of(new Cursor(
                        topicId,
                        Long.parseLong(fields.get(1)),
                        fields.stream().skip(2).map(Long::parseLong).toList()))
                .filter(cursor -> hourNow() - cursor.hour <= HOURS);
    }

    String text() {
        return topicId + "." + hour
                + offsets.stream().map(offset -> "." + offset).collect(Collectors.joining());
    }
}
