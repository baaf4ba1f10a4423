package dev.turnlog.ops;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import dev.turnlog.transcript.RefusedFile;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.DigestOutputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The format of a backup: a line with its version, a zstd stream of records, and the SHA-256 of all that. A record is
 * its topic's suffix, its key and its value, each after its length.
 */
public final class BackupFile implements Closeable {
    private static final int VERSION = 1;
    private static final String OPENING = "turnlog backup ";
    private static final int HASH_BYTES = 32;

    private final SeekableByteChannel file;
    private final String hash;
    private final long start;

    /** The records of {@link Topic#SETTINGS} come first, under these keys. */
    static final String SETTINGS = "settings";

    static final String REDACTION = "redaction";
    static final String AUDIT_RETENTION = "audit-retention";

    /** Whether a backup may take this file's place: it is empty, or opens as one. */
    public static boolean mayReplace(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            String start = new String(in.readNBytes(OPENING.length()), UTF_8);
            return start.isEmpty() || start.equals(OPENING);
        }
    }

    static final class Writer implements InputCopy.Sink {
        private final DigestOutputStream hashed;
        private final DataOutputStream records;

        Writer(OutputStream out) throws IOException {
            hashed = new DigestOutputStream(out, Hashes.sha256());
            hashed.write((OPENING + VERSION + "\n").getBytes(UTF_8));
            records = new DataOutputStream(new BufferedOutputStream(
                    new ZstdOutputStreamNoFinalizer(CloseShieldOutputStream.wrap(hashed), 3), 1 << 17));
        }

        @Override
        public void post(Topic topic, String key, byte @Nullable [] value) {
            for (byte[] field : List.of(topic.suffix().getBytes(UTF_8), key.getBytes(UTF_8), requireNonNull(value))) {
                Uncheck.run(() -> {
                    records.writeInt(field.length);
                    records.write(field);
                });
            }
        }

        /** Without this, what has been written is refused as cut. */
        void finish() throws IOException {
            records.writeInt(0);
            records.close();
            hashed.write(hashed.getMessageDigest().digest());
            hashed.flush();
        }
    }

    /** Checks the whole file, which it then owns. */
    public BackupFile(SeekableByteChannel file) throws IOException {
        this.file = file;
        Matcher opening = Pattern.compile(OPENING + "(\\d{1,9})\n")
                .matcher(new String(stretch(0, 32).readAllBytes(), ISO_8859_1));
        if (!opening.lookingAt()) {
            throw new RefusedFile("not a backup of turnlog's");
        }
        if (Integer.parseInt(opening.group(1)) > VERSION) {
            throw new RefusedFile("a newer turnlog has made this backup");
        }
        start = opening.end();
        long end = Math.max(0, file.size() - HASH_BYTES);
        var hashed = new DigestInputStream(stretch(0, end), Hashes.sha256());
        hashed.transferTo(OutputStream.nullOutputStream());
        byte[] found = hashed.getMessageDigest().digest();
        if (!Arrays.equals(found, stretch(end, file.size()).readAllBytes())) {
            throw new RefusedFile("the backup is cut short or has been changed; nothing was loaded");
        }
        hash = HexFormat.of().formatHex(found);
    }

    private InputStream stretch(long from, long to) throws IOException {
        return BoundedInputStream.builder()
                .setInputStream(new BufferedInputStream(Channels.newInputStream(file.position(from)), 1 << 17))
                .setMaxCount(to - from)
                .setPropagateClose(false)
                .get();
    }

    String hash() {
        return hash;
    }

    /** How much of it the last reading has passed. */
    public long position() {
        return Uncheck.get(file::position);
    }

    public long size() {
        return Uncheck.get(file::size);
    }

    /** Visits the records while the visitor returns true, and returns whether it always did. */
    boolean read(Predicate<Carryover.Item> visitor) throws IOException {
        try (var in = new DataInputStream(new BufferedInputStream(
                new ZstdInputStreamNoFinalizer(stretch(start, file.size() - HASH_BYTES)), 1 << 17))) {
            for (String suffix = new String(field(in), UTF_8);
                    !suffix.isEmpty();
                    suffix = new String(field(in), UTF_8)) {
                if (!visitor.test(new Carryover.Item(
                        Topic.withSuffix(suffix)
                                .orElseThrow(() -> new RefusedFile("a newer turnlog has made this backup")),
                        new String(field(in), UTF_8),
                        field(in)))) {
                    return false;
                }
            }
            return true;
        }
    }

    private static byte[] field(DataInputStream in) throws IOException {
        return in.readNBytes(in.readInt());
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
