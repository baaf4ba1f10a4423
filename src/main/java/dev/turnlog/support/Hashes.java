package dev.turnlog.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.UUID;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** The hashes from which turnlog derives ids, content keys and versions. */
public final class Hashes {
    private Hashes() {}

    public static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("every Java runtime has SHA-256", e);
        }
    }

    public static String sha256(byte[] bytes) {
        return HexFormat.of().formatHex(sha256().digest(bytes));
    }

    /** Returns a fast 64-bit hash for detecting change. It joins CRC-32 and CRC-32C, which both run in hardware. */
    public static long version(byte[] bytes) {
        var crc = new CRC32();
        crc.update(bytes);
        return (crc.getValue() << Integer.SIZE) | crc32c(bytes);
    }

    /** The same hash over several texts, any of which may be missing. */
    public static final class OfTexts {
        private final CRC32 high = new CRC32();
        private final CRC32C low = new CRC32C();

        public OfTexts add(@Nullable String text) {
            if (text != null) {
                byte[] bytes = text.getBytes(UTF_8);
                high.update(bytes);
                low.update(bytes);
            }
            // Neither byte occurs in UTF-8.
            int end = text == null ? 0xFE : 0xFF;
            high.update(end);
            low.update(end);
            return this;
        }

        public long value() {
            return (high.getValue() << Integer.SIZE) | low.getValue();
        }
    }

    /** A name-based UUID: the same fields give the same id on every replay. */
    public static String uuid(String... fields) {
        return UUID.nameUUIDFromBytes(String.join("\0", fields).getBytes(UTF_8)).toString();
    }

    public static long crc32c(byte[] bytes) {
        var crc = new CRC32C();
        crc.update(bytes);
        return crc.getValue();
    }
}
