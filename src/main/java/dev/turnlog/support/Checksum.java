package dev.turnlog.support;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * A running CRC-32C that can be resumed from a stored value, so that a growing file is never read again from its start.
 */
public final class Checksum {
    private static final int POLYNOMIAL = 0x82F63B78;

    private final CRC32C crc = new CRC32C();

    /**
     * Resumes from a checksum, which is 0 for no bytes. The JDK's class cannot be given a starting value, so this
     * computes the four bytes whose checksum is that value, and feeds them in.
     */
    public Checksum(long value) {
        int register = ~(int) value;
        for (int bit = 0; bit < Integer.SIZE; bit++) {
            register = register < 0 ? ((register ^ POLYNOMIAL) << 1) | 1 : register << 1;
        }
        crc.update(ByteBuffer.allocate(Integer.BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(~register)
                .array());
    }

    /** Adds bytes and returns the new value. */
    public long add(byte[] bytes, int offset, int length) {
        crc.update(bytes, offset, length);
        return crc.getValue();
    }
}
