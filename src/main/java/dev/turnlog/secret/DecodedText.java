package dev.turnlog.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.List;

/**
 * The text that a stretch of JSON stands for, with the way back to its bytes. A run of backslashes of any length opens one
 * escape, so JSON inside a JSON string reads the same at every depth.
 */
final class DecodedText {
    private static final String ESCAPES = "nrtbf\"/";
    private static final String ESCAPED = "\n\r\t\b\f\"/";

    /** The mask of a character that takes two, three or four bytes. */
    private static final List<String> WIDE_MASKS = List.of("×", "•", "🔒");

    final String text;
    private final byte[] raw;

    /** Where each character's bytes start, and where the last one's end. The first half of a surrogate pair has none. */
    private final int[] starts;

    DecodedText(byte[] raw, int to) {
        this.raw = raw;
        this.starts = new int[to + 1];
        var chars = new char[to];
        int count = 0;
        for (int i = 0; i < to; ) {
            starts[count] = i;
            byte b = raw[i++];
            if (b == '\\') {
                while (i < to && raw[i] == '\\') {
                    i++;
                }
                int simple = i < to ? ESCAPES.indexOf(raw[i]) : -1;
                int unit = simple < 0 && i + 4 < to && raw[i] == 'u' ? hex(i + 1) : -1;
                chars[count++] = simple >= 0 ? ESCAPED.charAt(simple) : unit >= 0 ? (char) unit : '\\';
                i += simple >= 0 ? 1 : unit >= 0 ? 5 : 0;
            } else if (b >= 0) {
                chars[count++] = (char) b;
            } else {
                int length = sequenceLength(i - 1, to);
                int point = length == 1 ? '\uFFFD' : b & (0x7F >> length);
                for (int more = 1; more < length; more++) {
                    point = point << 6 | (raw[i++] & 0x3F);
                }
                starts[count + 1] = starts[count];
                count += Character.toChars(Character.isValidCodePoint(point) ? point : '\uFFFD', chars, count);
            }
        }
        starts[count] = to;
        this.text = new String(chars, 0, count);
    }

    private int hex(int at) {
        int value = 0;
        for (int i = at; i < at + 4; i++) {
            if (!HexFormat.isHexDigit(raw[i])) {
                return -1;
            }
            value = value << 4 | HexFormat.fromHexDigit(raw[i]);
        }
        return value;
    }

    /** A byte that opens no whole UTF-8 sequence stands alone. */
    private int sequenceLength(int at, int to) {
        int length = Integer.numberOfLeadingZeros(~raw[at] << 24);
        boolean whole = length <= 4 && at + length <= to;
        for (int i = 1; whole && i < length; i++) {
            whole = (raw[at + i] & 0xC0) == 0x80;
        }
        return whole ? length : 1;
    }

    int byteOf(int index) {
        return starts[index];
    }

    /**
     * Whether a character stays as it is inside a mask. Only its own kind of escape has the same length as one of these, and
     * a mask must read the same however its secret was escaped.
     */
    static boolean stays(char c) {
        return c < ' ' || c == '"' || c == '\\' || c == '/';
    }

    /** Overwrites a character's bytes with those of a mask, which is {@code ascii} if the character is ASCII too. */
    void overwrite(int index, char ascii) {
        char c = text.charAt(index);
        int end = starts[index + 1];
        int length = end - starts[index];
        if (length == 0 || stays(c)) {
            return;
        }
        if (length == 1) {
            raw[end - 1] = (byte) ascii;
            return;
        }
        String mask = raw[starts[index]] == '\\'
                ? HexFormat.of().toHexDigits(c < 0x80 ? ascii : wideMask(c))
                : WIDE_MASKS.get(length - 2);
        byte[] bytes = mask.getBytes(UTF_8);
        System.arraycopy(bytes, 0, raw, end - bytes.length, bytes.length);
    }

    private static char wideMask(char c) {
        return WIDE_MASKS
                .get(Character.isSurrogate(c) ? 2 : c < 0x800 ? 0 : 1)
                .charAt(Character.isLowSurrogate(c) ? 1 : 0);
    }
}
