package dev.turnlog.rules.turn;

import dev.turnlog.records.Payload;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state that {@link Outputs} owns. The store retains exactly the blobs that are named here. */
final class OutputState {
    /** The calls that a further output can join wherever their output is, in the order of their latest outputs. */
    List<JoinableCall> joinable = new ArrayList<>();

    /** The full pages from those that hold these calls' outputs on, oldest first in each message. */
    List<RetainedPage> retainedPages = new ArrayList<>();

    /** The position of the message that got the latest output, or -1. */
    long lastAnswered = -1;

    /** A call that has an output. */
    static final class JoinableCall {
        String callId = "";
        long position;

        /** How many pages follow the one that holds its output. */
        int depth;

        /** Its output, unless that is inline. */
        Payload.@Nullable Blob output;

        /** The bytes of all the blobs that joining its outputs has written. */
        long rewritten;
    }

    record RetainedPage(long position, Payload.Blob blob) {}
}
