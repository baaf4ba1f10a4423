package dev.turnlog.rules.table;

import dev.turnlog.model.CallKind;
import dev.turnlog.model.CallStatus;
import dev.turnlog.records.Excerpt;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What one file says of a tool call. {@code schemas/CallFacts.avsc} explains the fields. */
public final class CallFacts {
    long number;
    long namesake = -1;
    String turnKey = "";
    String callId = "";
    int nth = 1;
    String messageId = "";

    @Nullable
    String parentCallId;

    String name = "";

    @Nullable
    String namespace;

    CallKind kind = CallKind.OTHER;
    CallStatus status = CallStatus.RUNNING;
    Evidence evidence = Evidence.NONE;

    @Nullable
    Long exitCode;

    @Nullable
    String command;

    List<String> files = List.of();

    @Nullable
    Long startedAt;

    @Nullable
    Long durationMs;

    Excerpt input = Excerpt.EMPTY;

    @Nullable
    Excerpt output;

    boolean inherited;
    boolean overtaken;

    /** What the status rests on, weakest first. */
    enum Evidence {
        NONE,
        OUTPUT,
        HEADER,
        END_EVENT
    }

    public long number() {
        return number;
    }

    /** The call's id in its row, which no other call of its turn has. */
    String rowId() {
        return nth == 1 ? callId : callId + ":" + nth;
    }

    /** The row's key, after the thread's id. */
    public String rowKey() {
        return "/" + turnKey + "/" + rowId();
    }
}
