package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Chunk;
import dev.turnlog.rules.rollout.LineParser;
import dev.turnlog.rules.rollout.Lines;
import dev.turnlog.rules.rollout.ParsedLine;
import dev.turnlog.streams.engine.StoreTables.At;
import dev.turnlog.support.Checksum;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Splits a generation's bytes at line feeds. A line that spans ranges waits in the store, and is read as a stream. */
final class LineSplitter implements RangeIntake.Receiver {
    private final ThreadUpdate thread;
    private final String generation;
    private final GenerationState.OpenLine line;
    private final LineApplier applier;

    LineSplitter(ThreadUpdate thread, String generation, GenerationState.OpenLine line, LineApplier applier) {
        this.thread = thread;
        this.generation = generation;
        this.line = line;
        this.applier = applier;
    }

    @Override
    public void append(byte[] bytes, int from, int to, long offset, long checksumBefore) {
        var trail = new Trail.Writer();
        var checksum = new Checksum(checksumBefore);
        for (int start = from, end; start < to; start = end) {
            int feed = Lines.nextFeed(bytes, start, to);
            end = feed < 0 ? to : feed + 1;
            long length = offset + (end - from) - line.lineStart;
            boolean continued = length > end - start;
            if (feed < 0 || continued) {
                hold(bytes, start, end, length);
            }
            if (feed >= 0) {
                if (continued) {
                    finishHeldLine(length);
                } else {
                    ByteBuffer whole = ByteBuffer.wrap(bytes, start, end - start);
                    applier.apply(LineParser.parse(bytes, start, end - start), length, false, () -> whole);
                }
                line.lineStart += length;
                line.lineStartChecksum = checksum.add(bytes, start, end - start);
                trail.add(line.lineStart, line.lineStartChecksum);
            }
        }
        trail.save(thread, generation);
    }

    /** A last line with no line feed counts once it is a whole JSON value. */
    void endOfFile() {
        if (line.pieces > 0 && line.mayBeWhole && !line.applied) {
            line.mayBeWhole = false;
            if (LineParser.parse(held()) instanceof ParsedLine.Line parsed) {
                applier.use(parsed);
                line.applied = true;
            }
        }
    }

    private void hold(byte[] bytes, int from, int to, long length) {
        if (length > Limits.LINE_BYTES) {
            release();
            return;
        }
        thread.put(
                StoreTables.LINE_PIECES,
                new At(generation, line.pieces++),
                new Chunk(ByteBuffer.wrap(bytes, from, to - from)));
        for (int i = to - 1; i >= from && !line.mayBeWhole; i--) {
            line.mayBeWhole = bytes[i] == '}';
        }
    }

    private void finishHeldLine(long length) {
        ParsedLine parsed = length > Limits.LINE_BYTES
                ? new ParsedLine.Unreadable("the line is longer than " + Limits.LINE_BYTES + " bytes")
                : LineParser.parse(held());
        applier.apply(parsed, length, line.applied, () -> {
            try {
                return ByteBuffer.wrap(held().readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        release();
        line.applied = false;
    }

    private InputStream held() {
        return new ChunkStream(
                line.pieces,
                piece -> requireNonNull(thread.get(StoreTables.LINE_PIECES, new At(generation, piece)))
                        .bytes());
    }

    private void release() {
        while (line.pieces > 0) {
            thread.delete(StoreTables.LINE_PIECES, new At(generation, --line.pieces));
        }
        line.mayBeWhole = false;
    }
}
