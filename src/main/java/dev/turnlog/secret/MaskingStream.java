package dev.turnlog.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.Lines;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Masks JSON as it is read. It splits the bytes at quotes and line feeds instead of parsing them, so a damaged line is
 * masked too, and no mask can break a sound one. A line's masks depend on nothing but that line.
 */
final class MaskingStream extends InputStream {
    /** A longer string is searched in windows of this size. */
    static final int WINDOW_BYTES = 1 << 20;

    /** How many characters at a window's end are searched again with the next, so that no secret is cut in two. */
    static final int OVERLAP_CHARS = 32 << 10;

    private static final int NAME_BYTES = 64;

    /** A field's name or an earlier argument may give a secret away. So a value is searched with this much of its line in front. */
    private static final int CONTEXT_BYTES = 256;

    /** A longer string is a text of its own, which says nothing about the next. */
    private static final int CONTEXT_STRING_BYTES = 128;

    private static final String STRUCTURE = "{}[]:,0123456789.+-E truefalsn\t\r\0";
    private static final int PLAIN_NAME_BYTES = 40;

    /** The fields that hold ids, encrypted reasoning, or words that the rules of the history go by. */
    private static final Pattern UNTOUCHED = Pattern.compile(
            "id|(?!.*(?i:key|secret|token)).*(?:_id|Id)s?|.*TurnKey|type|role|timestamp|updated|status|agent|"
                    + Formats.ALL.stream().map(Format::unmaskedFields).collect(Collectors.joining("|")));

    private final InputStream in;
    private final Masker masker;
    private final Masker.Listener listener;
    private byte[] buffer;

    /** The buffer's bytes have been read up to {@code next}, masked up to {@code ready}, and filled up to {@code filled}. */
    private int next;

    private int ready;
    private int filled;
    private long bufferOffset;
    private boolean ended;

    private boolean inString;
    private boolean inImage;
    private boolean inLongString;

    /** The name of the field whose value comes next. */
    private final byte[] name = new byte[NAME_BYTES];

    private int nameLength;

    /** Offsets in the stream: where the context may begin, and where its last string with a keyword does. */
    private long contextFrom;

    private long keywordAt = -1;

    /** A live line is masked alone, so the buffer starts no larger than its bytes need. */
    MaskingStream(InputStream in, Masker masker, Masker.Listener listener, int mostBytes) {
        this.buffer = new byte[Math.min(mostBytes, 16 << 10)];
        this.in = in;
        this.masker = masker;
        this.listener = listener;
    }

    @Override
    public int read() throws IOException {
        byte[] one = readNBytes(1);
        return one.length == 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] into, int from, int count) throws IOException {
        while (next == ready && count > 0) {
            if (ended) {
                return -1;
            }
            fill();
            for (boolean more = true; more && ready < filled; ) {
                more = maskNext();
            }
        }
        int length = Math.min(count, ready - next);
        System.arraycopy(buffer, next, into, from, length);
        next += length;
        return length;
    }

    private void fill() throws IOException {
        int dropped = Math.max(0, ready - CONTEXT_BYTES);
        filled -= dropped;
        System.arraycopy(buffer, dropped, buffer, 0, filled);
        bufferOffset += dropped;
        ready -= dropped;
        next = ready;
        if (filled > buffer.length / 2 && buffer.length < WINDOW_BYTES + CONTEXT_BYTES) {
            buffer = Arrays.copyOf(buffer, Math.min(buffer.length * 2, WINDOW_BYTES + CONTEXT_BYTES));
        }
        filled += in.readNBytes(buffer, filled, buffer.length - filled);
        ended = filled < buffer.length;
    }

    /** Masks the stretch up to the next quote or line feed, or returns false if more must be read first. */
    private boolean maskNext() {
        int end = stretchEnd();
        // The byte after a closing quote tells a field's name from a value.
        if (end + 1 >= filled && !ended) {
            if (filled - ready < WINDOW_BYTES) {
                return false;
            }
            ready = maskWindow(end);
            inLongString = true;
            return true;
        }
        boolean isName = inString && !inLongString && end + 1 < filled && buffer[end] == '"' && buffer[end + 1] == ':';
        if (inString || !isStructure(end)) {
            maskStretch(end, isName);
        }
        if (isName && end - ready <= NAME_BYTES) {
            nameLength = end - ready;
            System.arraycopy(buffer, ready, name, 0, nameLength);
        } else if (inString || end == filled || buffer[end] != '"' || end - ready > 2) {
            nameLength = 0;
        }
        if (inLongString || end - ready > CONTEXT_STRING_BYTES || end == filled || buffer[end] != '"') {
            contextFrom = bufferOffset + end + 1;
        }
        inString = end < filled && buffer[end] == '"' && !inString;
        inImage = false;
        inLongString = false;
        ready = Math.min(filled, end + 1);
        return true;
    }

    private int stretchEnd() {
        int i = Lines.nextFeedQuoteOrBackslash(buffer, ready, filled);
        while (i < filled && buffer[i] == '\\') {
            boolean escapes = i + 1 < filled && buffer[i + 1] != '\n';
            i = Lines.nextFeedQuoteOrBackslash(buffer, i + (escapes ? 2 : 1), filled);
        }
        return i;
    }

    /** Whether a field's name is one that a program would give, and so no secret itself. */
    private boolean isPlainName(int end) {
        int i = ready;
        while (i < end
                && (buffer[i] == '_'
                        || (buffer[i] >= 'a' && buffer[i] <= 'z')
                        || (i > ready && buffer[i] >= 'A' && buffer[i] <= 'Z'))) {
            i++;
        }
        return i == end && end > ready && end - ready <= PLAIN_NAME_BYTES;
    }

    private boolean isStructure(int end) {
        int i = ready;
        while (i < end && STRUCTURE.indexOf(buffer[i]) >= 0) {
            i++;
        }
        return i == end;
    }

    private boolean isUntouchedValue() {
        return inString
                && UNTOUCHED.matcher(new String(name, 0, nameLength, UTF_8)).matches();
    }

    private void maskStretch(int end, boolean isName) {
        // Encrypted reasoning is a third of all bytes, and need not even be searched for keywords.
        if (!isName && end - ready > CONTEXT_BYTES * 2 && isUntouchedValue()) {
            return;
        }
        long context = Math.max(contextFrom, bufferOffset + ready - CONTEXT_BYTES);
        boolean hasContext = inString && !isName && !inLongString && keywordAt >= context;
        boolean hasKeyword = Keywords.mayBeIn(buffer, ready, end);
        keywordAt = hasKeyword ? bufferOffset + ready : keywordAt;
        if (!hasContext && !hasKeyword && !masker.hasPatterns()) {
            return;
        }
        if (isName ? isPlainName(end) : isUntouchedValue()) {
            return;
        }
        // So it reads as it would in JSON inside a string.
        var stretch = new Stretch(buffer, hasContext ? (int) (context - bufferOffset) : ready, ready, end);
        List<Match> matches = masker.find(stretch.decoded.text, stretch.start, stretch.end);
        if (!matches.isEmpty()) {
            paint(stretch, new MaskPainter(stretch.decoded, inImage), matches, stretch.end);
        }
    }

    /** Masks the secrets that start before the window's overlap, and returns where the next window starts. */
    private int maskWindow(int end) {
        var stretch = new Stretch(buffer, ready, ready, end);
        String text = stretch.decoded.text;
        if (text.length() < 2 * OVERLAP_CHARS) {
            // It is nearly all NUL or backslashes, so it is masked whole, and cut where no escape is open.
            maskStretch(end, false);
            int cut = ready;
            while (cut < end - 8) {
                cut += buffer[cut] != '\\' ? 1 : buffer[cut + 1] == 'u' ? 6 : 2;
            }
            return cut;
        }
        int overlap = text.length() - OVERLAP_CHARS;
        int space = text.lastIndexOf(' ', overlap);
        int cut = space > overlap - 1000 ? space : overlap;
        List<Match> matches = isUntouchedValue()
                ? List.of()
                : masker.find(text, 0, text.length()).stream()
                        .filter(match -> match.origin() < cut)
                        .toList();
        // The window's last characters may be the halves of an escape.
        int done = Math.min(
                text.length() - 8,
                Math.max(cut, matches.stream().mapToInt(Match::end).max().orElse(0)));
        var painter = new MaskPainter(stretch.decoded, inImage);
        paint(stretch, painter, matches, done);
        inImage = painter.isImage(done - 1) && painter.isImage(done);
        return stretch.byteOf(done);
    }

    private void paint(Stretch stretch, MaskPainter painter, List<Match> matches, int limit) {
        for (Match match : matches) {
            int start = Math.max(match.start(), stretch.start);
            int end = Math.min(match.end(), limit);
            if (painter.paint(match.rule(), start, end)) {
                listener.masked(
                        match.rule(), bufferOffset + stretch.byteOf(start), stretch.decoded.text.substring(start, end));
            }
        }
        stretch.writeBack();
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
