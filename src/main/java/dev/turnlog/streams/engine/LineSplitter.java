package dev.turnlog.streams.engine;

import dev.turnlog.records.Chunk;
import dev.turnlog.rules.rollout.LineParser;
import dev.turnlog.rules.rollout.Lines;
import dev.turnlog.rules.rollout.ParsedLine;
import dev.turnlog.support.Checksum;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Splits a generation's bytes at line feeds. A line that spans ranges waits in the store, and is read as a stream. */
final class LineSplitter {
    private final ThreadUpdate thread;
    private final GenerationState state;
    private final String id;
    private final LineApplier applier;

    LineSplitter(ThreadUpdate thread, GenerationState state, LineApplier applier) {
        this.thread = thread;
        this.state = state;
        this.id = state.generation.id();
        this.applier = applier;
    }

    void add(byte[] bytes, int from, int to, Checksum checksum) {
        var trail = new Trail.Writer();
        int start = from;
        while (start < to) {
            int feed = Lines.nextFeed(bytes, start, to);
            int end = feed < 0 ? to : feed + 1;
            boolean continued = state.offset > state.lineStart;
            state.checksum = checksum.add(bytes, start, end - start);
            state.offset += end - start;
            if (feed < 0 || continued) {
                hold(bytes, start, end);
            }
            if (feed >= 0) {
                if (continued) {
                    finishHeldLine();
                } else {
                    ByteBuffer line = ByteBuffer.wrap(bytes, start, end - start);
                    applier.apply(LineParser.parse(bytes, start, end - start), false, () -> line);
                }
                state.lineStart = state.offset;
                state.lineStartChecksum = state.checksum;
                trail.add(state.offset, state.checksum);
            }
            start = end;
        }
        trail.save(thread, id);
    }

    /** A last line with no line feed counts once it is a whole JSON value. */
    void endOfFile() {
        if (state.pieces > 0 && state.mayBeWhole && !state.applied) {
            state.mayBeWhole = false;
            if (LineParser.parse(held()) instanceof ParsedLine.Line line) {
                applier.use(line);
                state.applied = true;
            }
        }
    }

    private void hold(byte[] bytes, int from, int to) {
        if (tooLong()) {
            release();
            return;
        }
        thread.put(ThreadUpdate.key("piece", id, state.pieces++), new Chunk(ByteBuffer.wrap(bytes, from, to - from)));
        for (int i = to - 1; i >= from && !state.mayBeWhole; i--) {
            state.mayBeWhole = bytes[i] == '}';
        }
    }

    private void finishHeldLine() {
        ParsedLine reading = tooLong()
                ? new ParsedLine.Unreadable("the line is longer than " + Limits.LINE_BYTES + " bytes")
                : LineParser.parse(held());
        applier.apply(reading, state.applied, () -> {
            try {
                return ByteBuffer.wrap(held().readAllBytes());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        release();
        state.applied = false;
    }

    private boolean tooLong() {
        return state.offset - state.lineStart > Limits.LINE_BYTES;
    }

    private InputStream held() {
        return thread.stream(state.pieces, piece -> thread.chunk(ThreadUpdate.key("piece", id, piece)));
    }

    private void release() {
        while (state.pieces > 0) {
            thread.put(ThreadUpdate.key("piece", id, --state.pieces), null);
        }
        state.mayBeWhole = false;
    }
}
