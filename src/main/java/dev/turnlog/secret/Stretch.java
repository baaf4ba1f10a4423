package dev.turnlog.secret;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A decoded copy of the bytes between two quotes. It leaves out NUL bytes, so that text in UTF-16 hides nothing. */
final class Stretch {
    final DecodedText decoded;

    /** Which of the decoded characters are the stretch's own. */
    final int start;

    final int end;

    private final byte[] source;
    private final int from;
    private final int to;
    private final byte[] copy;
    private final int ownFrom;

    /** Where each copied byte stands in the source, if that has NULs. */
    private final int @Nullable [] sourceIndexes;

    /** With the bytes from {@code context} on in front of it, a stretch also gets its closing quote. */
    Stretch(byte[] source, int context, int from, int to) {
        this.source = source;
        this.from = from;
        this.to = to;
        this.copy = new byte[to - context + 1];
        this.ownFrom = copyWithoutNuls(context, from, 0);
        int length = copyWithoutNuls(from, to, ownFrom);
        this.sourceIndexes = length - ownFrom == to - from
                ? null
                : IntStream.range(from, to).filter(i -> source[i] != 0).toArray();
        copy[length] = '"';
        this.decoded = new DecodedText(copy, ownFrom == 0 ? length : length + 1);
        int first = 0;
        while (decoded.byteOf(first) < ownFrom) {
            first++;
        }
        this.start = first;
        this.end = decoded.text.length() - (ownFrom == 0 ? 0 : 1);
    }

    private int copyWithoutNuls(int first, int limit, int at) {
        byte[] bytes = source;
        byte[] into = copy;
        int next = at;
        for (int i = first; i < limit; i++) {
            if (bytes[i] != 0) {
                into[next++] = bytes[i];
            }
        }
        return next;
    }

    /** Where one of its own characters starts in the source. */
    int byteOf(int index) {
        int own = decoded.byteOf(index) - ownFrom;
        return sourceIndexes == null ? from + own : sourceIndexes[own];
    }

    /** Puts the masks into the source. */
    void writeBack() {
        int next = ownFrom;
        for (int i = from; i < to; i++) {
            if (source[i] != 0) {
                source[i] = copy[next++];
            }
        }
    }
}
