package dev.turnlog.read.mirror;

import com.github.luben.zstd.Zstd;
import dev.turnlog.model.Source;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;

/**
 * The index entry for one Kafka record in a {@link ThreadLog}. It holds enough to sort and check the record without
 * reading its value.
 *
 * @param key a character for the topic, and then the record's key after the thread id, which is empty for the head
 * @param offset the record's Kafka offset
 * @param length the value's length, or -1 for a tombstone
 * @param needs the keys of the content records that must have arrived before this record can be read
 */
@SuppressWarnings("EnumOrdinal") // Logs outlive an upgrade, so both enums grow only at their end, as a test checks.
record LogEntry(
        Topic topic,
        String key,
        long offset,
        int length,
        long checksum,
        Source source,
        long position,
        long nativePosition,
        List<String> needs,
        LogValue value) {

    static final String HEAD = key(Topic.HISTORY, "");

    static final String ERASED = key(Topic.HISTORY, Keys.suffix(Keys.ERASED_ID, false));

    /** What a record of an unknown schema needs. No content has this key, so its thread stays at its last whole version. */
    static final String UNKNOWN_SCHEMA = "?";

    static String key(Topic topic, String suffix) {
        return (char) ('0' + topic.ordinal()) + suffix;
    }

    static String contentKey(String sha256, int chunk) {
        return key(Topic.CONTENT, Keys.content("", sha256, chunk));
    }

    boolean isHead() {
        return key.equals(HEAD);
    }

    boolean isTombstone() {
        return length < 0;
    }

    boolean hasUnknownSchema() {
        return needs.contains(UNKNOWN_SCHEMA);
    }

    boolean isNote() {
        return topic.isSummed() && key.startsWith("#", 1);
    }

    boolean isMessage() {
        return topic.isSummed() && key.startsWith("/", 1);
    }

    String id() {
        return key.substring(2);
    }

    /** The same record in another file. */
    LogEntry with(LogValue moved) {
        return new LogEntry(topic, key, offset, length, checksum, source, position, nativePosition, needs, moved);
    }

    byte[] read(FileChannel file) throws IOException {
        byte[] kept = value.read(file);
        return kept.length < length ? Zstd.decompress(kept, length) : kept;
    }

    /** Encodes this entry as the header that precedes the value in the log file. It begins with its own length. */
    byte[] header(int storedBytes) throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        out.writeInt(0);
        out.writeByte(topic.ordinal());
        out.writeUTF(key.substring(1));
        out.writeLong(offset);
        out.writeInt(length);
        out.writeLong(checksum);
        out.writeByte(source.ordinal());
        out.writeLong(position);
        out.writeLong(nativePosition);
        out.writeInt(needs.size());
        for (String needed : needs) {
            out.writeUTF(needed);
        }
        if (storedBytes < length) {
            out.writeInt(storedBytes);
        }
        return ByteBuffer.wrap(bytes.toByteArray()).putInt(0, bytes.size()).array();
    }

    /** Reads a header from the stream, which is at the position {@code start} of the log file. */
    static LogEntry readHeader(DataInputStream log, long start) throws IOException {
        int headerLength = log.readInt();
        var in = new DataInputStream(
                new ByteArrayInputStream(log.readNBytes(Math.max(0, headerLength - Integer.BYTES))));
        Topic topic = Topic.values()[in.readByte()];
        String suffix = in.readUTF();
        long offset = in.readLong();
        int length = in.readInt();
        long checksum = in.readLong();
        Source source = Source.values()[in.readByte()];
        long position = in.readLong();
        long nativePosition = in.readLong();
        var needs = new ArrayList<String>(0);
        for (int count = in.readInt(); count > 0; count--) {
            needs.add(in.readUTF());
        }
        int stored = in.available() > 0 ? in.readInt() : Math.max(0, length);
        return new LogEntry(
                topic,
                key(topic, suffix),
                offset,
                length,
                checksum,
                source,
                position,
                nativePosition,
                List.copyOf(needs),
                new LogValue(start + headerLength, stored));
    }
}
