package dev.turnlog.testing;

import dev.turnlog.engine.InputRecord;
import dev.turnlog.engine.jobs.InputLog;
import dev.turnlog.records.Topic;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/** One partition of the input topics, in memory. */
public final class InputTopics implements InputLog {
    private final Map<Topic, List<InputRecord>> topics = new EnumMap<>(Topic.class);
    private long start;

    public InputRecord add(Topic topic, String key, byte[] value) {
        List<InputRecord> records = topics.computeIfAbsent(topic, unused -> new ArrayList<>());
        records.add(new InputRecord(
                topic, 0, records.size(), 1000 + records.size(), key, value == null ? null : ByteBuffer.wrap(value)));
        return records.get(records.size() - 1);
    }

    public void replace(InputRecord record, byte[] value) {
        topics.get(record.topic())
                .set(
                        (int) record.offset(),
                        new InputRecord(
                                record.topic(),
                                0,
                                record.offset(),
                                record.timestamp(),
                                record.key(),
                                ByteBuffer.wrap(value)));
    }

    public void loseRecordsBefore(long offset) {
        start = offset;
    }

    @Override
    public Read read(Topic topic, long from) {
        InputRecord record = topics.get(topic).get((int) from);
        return new Read(record.value() == null || from < start ? null : record, from + 1);
    }

    @Override
    public OptionalLong end(Topic topic) {
        return OptionalLong.of(topics.getOrDefault(topic, List.of()).size());
    }

    @Override
    public void close() {}
}
