package dev.turnlog.rules.table;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.CallKind;
import dev.turnlog.model.CallStatus;
import dev.turnlog.records.Excerpt;
import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.Fact;
import dev.turnlog.support.Times;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Keeps the facts of tool calls. Each has a stored row of its own, so an end event finds it however late that comes. */
public final class CallRecorder {
    /** How many of the newest calls with one id a result or an end event is tried on. */
    private static final int NAMESAKES = 32;

    /** How many running calls the state lists. If there are more, the end of their turn looks at all that may be one. */
    private static final int LISTED_RUNNING = 32;

    /** How many undone calls a rollback looks at, to give their ids back to kept calls. */
    private static final int UNWOUND_CALLS = 5000;

    /** The most files that a row lists. */
    static final int FILES = 100;

    private static final Pattern NUMBERED = Pattern.compile("(?s)(.+):(\\d{1,9})");

    private final Recorder recorder;
    private final FactState state;
    private final FactStore store;

    CallRecorder(Recorder recorder) {
        this.recorder = recorder;
        this.state = recorder.state;
        this.store = recorder.store;
    }

    /** The model has made a call, in the newest turn. */
    public void call(Event.ToolCall event, String callId, String messageId) {
        Fact.CallStart start =
                recorder.line().line.fact() instanceof Fact.CallStart fact ? fact : new Fact.CallStart(null, null);
        CallFacts call = add(callId, event.name(), start.namespace(), event.input(), messageId);
        if (event.output() != null) {
            call.output = Excerpt.of(event.output(), Excerpt.CHARS);
        }
        if (start.status() != null || event.output() != null) {
            settle(call, requireNonNullElse(start.status(), CallStatus.OK), CallFacts.Evidence.HEADER);
        }
        put(call);
    }

    /** A script has made a call, which is only reported once it has ended. */
    public void innerCall(Event.InnerCall event, String scriptCallId, String messageId) {
        CallFacts script = find(scriptCallId, any -> true);
        CallFacts call = add(event.callId(), event.name(), null, event.input(), messageId);
        call.parentCallId = script == null ? scriptCallId : script.rowId();
        call.output = Excerpt.of(event.output(), Excerpt.CHARS);
        if (recorder.line().line.fact() instanceof Fact.CallEnd end && call.startedAt != null) {
            call.startedAt = end.startedAtMs() != null
                    ? end.startedAtMs()
                    : Times.tableMillis(call.startedAt - requireNonNullElse(end.durationMs(), 0L));
        }
        settle(call, CallStatus.OK, CallFacts.Evidence.OUTPUT);
        put(call);
    }

    private CallFacts add(String callId, String name, @Nullable String namespace, String input, String messageId) {
        LineFacts line = recorder.line();
        CallInput read = CallInput.of(name, namespace, input, line.config.cwd());
        var call = new CallFacts();
        call.turnKey = requireNonNull(state.turnKey);
        call.callId = callId;
        call.nth = freeNumber(callId, call.turnKey);
        CallFacts namesake = newest(callId);
        call.namesake = namesake == null ? -1 : namesake.number;
        call.number = state.nextCall++;
        call.messageId = messageId;
        call.name = name;
        call.namespace = namespace;
        call.kind = read.kind();
        call.command = Excerpt.cut(read.command());
        call.files = cut(read.files());
        call.startedAt = line.time();
        call.input = Excerpt.of(input, Excerpt.CHARS);
        call.inherited = line.inherited;
        store.numberCall(callId, call.number);
        recorder.turns.change(call.turnKey, turn -> turn.calls++);
        return call;
    }

    /** A call id that repeats in a turn gets a number, and another call's own id may look just like the result. */
    private int freeNumber(String callId, String turnKey) {
        int nth = highestNumber(callId, turnKey) + 1;
        Matcher numbered = NUMBERED.matcher(callId);
        if (nth == 1
                && numbered.matches()
                && highestNumber(numbered.group(1), turnKey) >= Math.max(2, Integer.parseInt(numbered.group(2)))) {
            nth++;
        }
        while (nth > 1 && highestNumber(callId + ":" + nth, turnKey) > 0) {
            nth++;
        }
        return nth;
    }

    private int highestNumber(String callId, String turnKey) {
        // Other turns' calls lie between a turn's own only if it has run more than once.
        boolean ranBefore = requireNonNull(store.turn(turnKey)).keptRuns > 1;
        CallFacts call = find(callId, found -> !ranBefore || found.turnKey.equals(turnKey));
        return call != null && call.turnKey.equals(turnKey) ? call.nth : 0;
    }

    private static List<String> cut(List<String> files) {
        return files.stream()
                .distinct()
                .limit(FILES)
                .map(file -> Excerpt.cut(file, Excerpt.CHARS))
                .toList();
    }

    /** The numbers of undone calls are given out again, so the one that the index has may be another call's by now. */
    private @Nullable CallFacts newest(String callId) {
        long number = store.callNumber(callId);
        CallFacts call = number < 0 || number >= state.nextCall ? null : store.call(number);
        return call != null && call.callId.equals(callId) ? call : null;
    }

    private @Nullable CallFacts find(String callId, Predicate<CallFacts> wanted) {
        CallFacts call = newest(callId);
        for (int tried = 1; call != null && !wanted.test(call); tried++) {
            call = call.namesake < 0 || tried == NAMESAKES ? null : store.call(call.namesake);
        }
        return call;
    }

    /** A call of this message has got its first output, or a further one. */
    public void result(Event.ToolResult result, String messageId, boolean first) {
        CallFacts call = first ? firstAnswered(result.callId(), messageId) : lastAnswered(result.callId(), messageId);
        if (call == null) {
            return;
        }
        if (call.turnKey.equals(state.turnKey)) {
            recorder.turns.output();
        }
        call.output = call.output == null
                ? Excerpt.of(result.output(), Excerpt.CHARS)
                : call.output.plus("\n", result.output(), Excerpt.CHARS);
        OutputHeader header = OutputHeader.of(result.output());
        boolean settled =
                settle(call, header.status(), header.stated() ? CallFacts.Evidence.HEADER : CallFacts.Evidence.OUTPUT);
        // A patch's end event has no exit code, so the header supplies one that agrees with it.
        if (settled || (call.exitCode == null && call.status == header.status())) {
            call.exitCode = header.exitCode();
        }
        if (header.durationMs() != null && (call.durationMs == null || call.evidence != CallFacts.Evidence.END_EVENT)) {
            call.durationMs = header.durationMs();
        }
        put(call);
    }

    /** The newest call that waits. From now on it takes further outputs, in place of any newer one with its id. */
    private @Nullable CallFacts firstAnswered(String callId, String messageId) {
        CallFacts call = find(callId, found -> found.messageId.equals(messageId) && found.output == null);
        if (call != null && call.number != store.callNumber(callId)) {
            CallFacts newer;
            while ((newer = lastAnswered(callId, messageId)) != null && newer.number > call.number) {
                newer.overtaken = true;
                put(newer);
            }
        }
        return call;
    }

    private @Nullable CallFacts lastAnswered(String callId, String messageId) {
        return find(
                callId,
                found -> found.messageId.equals(messageId)
                        && found.output != null
                        && found.parentCallId == null
                        && !found.overtaken);
    }

    void end(Fact.CallEnd end) {
        String turnId = recorder.line().line.turnId();
        CallFacts call = turnId == null ? null : find(end.callId(), found -> found.turnKey.equals(turnId));
        call = call != null ? call : newest(end.callId());
        if (call == null) {
            return;
        }
        boolean isPatch = call.kind == CallKind.PATCH || end.kind() == CallKind.PATCH;
        call.kind = isPatch ? CallKind.PATCH : call.kind == CallKind.OTHER ? end.kind() : call.kind;
        settle(call, end.status(), CallFacts.Evidence.END_EVENT);
        call.exitCode = end.exitCode() != null || end.status() == CallStatus.DECLINED ? end.exitCode() : call.exitCode;
        call.durationMs = end.durationMs() != null ? end.durationMs() : call.durationMs;
        call.namespace = call.namespace != null ? call.namespace : end.server();
        call.files = end.files().isEmpty() ? call.files : cut(end.files());
        put(call);
    }

    /** Sets the status, unless it rests on better evidence, and returns whether it did. */
    private boolean settle(CallFacts call, CallStatus status, CallFacts.Evidence evidence) {
        if (evidence.compareTo(call.evidence) < 0) {
            return false;
        }
        int failures = (status == CallStatus.FAILED ? 1 : 0) - (call.status == CallStatus.FAILED ? 1 : 0);
        if (failures != 0) {
            recorder.turns.change(call.turnKey, turn -> turn.failedCalls += failures);
        }
        call.status = status;
        call.evidence = evidence;
        return true;
    }

    /** Calls that still run now show as unknown. That follows from their numbers, so none is written again. */
    void turnEnded() {
        state.running.forEach(number -> store.touchCalls(number, number + 1));
        store.touchCalls(state.endedCalls, state.unlistedCalls);
        state.running.clear();
        state.endedCalls = state.nextCall;
    }

    void undo(long firstCall) {
        store.touchCalls(firstCall, state.nextCall);
        for (long number = firstCall; number < Math.min(state.nextCall, firstCall + UNWOUND_CALLS); number++) {
            // The kept call with the same id is the newest again, and may still get a result.
            CallFacts undone = store.call(number);
            if (undone != null && undone.namesake >= 0 && undone.namesake < firstCall) {
                store.numberCall(undone.callId, undone.namesake);
            }
        }
        state.nextCall = firstCall;
        state.endedCalls = firstCall;
        state.unlistedCalls = 0;
    }

    private void put(CallFacts call) {
        state.running.remove(Long.valueOf(call.number));
        if (call.status == CallStatus.RUNNING && call.number >= state.endedCalls) {
            state.running.add(call.number);
            if (state.running.size() > LISTED_RUNNING) {
                state.unlistedCalls = Math.max(state.unlistedCalls, state.running.remove(0) + 1);
            }
        }
        store.put(call);
    }
}
