package dev.turnlog.support;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/** The CRC-32C of a generation's bytes so far, which can be taken up again from its value. */
public final class Checksum {
    private static final int POLYNOMIAL = 0x82F63B78;

    private final CRC32C crc = new CRC32C();

    /** Goes on from a value, which is 0 for no bytes. The JDK cannot, so this feeds the four bytes that lead there. */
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
