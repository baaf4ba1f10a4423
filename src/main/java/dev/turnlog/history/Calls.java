package dev.turnlog.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.history.HistoryState.RowState;
import dev.turnlog.history.Verdict.Evidence;
import dev.turnlog.model.CallKind;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.NoteKind;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Message;
import dev.turnlog.records.Part;
import dev.turnlog.support.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Adds tool calls and their results to messages, and keeps what their rows say. A result or an end finds its call however late it comes. */
public final class Calls {
    /** The most files that a row lists. */
    public static final int FILES = 100;

    /** How many running calls the state lists. If there are more, the end of their turn looks at all that may be one. */
    private static final int LISTED_RUNNING = 32;

    private static final Pattern NUMBERED = Pattern.compile("(?s)(.+):(\\d{1,9})");

    private final HistoryBuilder history;

    Calls(HistoryBuilder history) {
        this.history = history;
    }

    /** The model has made a call, in the newest turn. Returns its id. The status is given if the line states how it ended. */
    public String begin(NewCall given, @Nullable CallStatus status) {
        history.answers.open();
        Run run = requireNonNull(history.state.run);
        run.calls++;
        String callId = given.id() != null ? given.id() : "call:" + run.key + ":" + run.calls;
        Call call = add(given, callId, history.answers.addSubstance(appendCall(given, callId, null)));
        if (status != null || given.output() != null) {
            settle(call, requireNonNullElse(status, CallStatus.OK), Evidence.HEADER);
        }
        put(call);
        return callId;
    }

    /** A script of the open message has made a call, which is only reported once it has ended. */
    public void inner(String scriptId, NewCall given, @Nullable CallEnd end) {
        String callId = requireNonNull(given.id());
        Call script = history.store.calls().find(scriptId, any -> true);
        Call call = add(given, callId, appendCall(given, callId, scriptId));
        call.parentCallId = script == null ? scriptId : script.rowId();
        if (script != null && script.standsForCommands() && given.command() != null) {
            // Its commands have rows of their own, and must not be listed twice.
            script.hasCommandLines = true;
            script.makesCommits = false;
            script.command = null;
            put(script);
        }
        if (end != null && call.startedAt != null) {
            long took = requireNonNullElse(end.verdict().durationMs(), 0L);
            call.startedAt = end.startedAtMs() != null ? end.startedAtMs() : Times.tableMillis(call.startedAt - took);
        }
        settle(call, CallStatus.OK, Evidence.OUTPUT);
        put(call);
    }

    private Message appendCall(NewCall call, String callId, @Nullable String parentId) {
        HistoryStore store = history.store;
        var part = new Part.Tool(
                callId, call.name(), store.text(call.input()), store.optionalText(call.output()), parentId);
        return append(history.answers.message(), part, callId, call.pictures());
    }

    private Message append(Message to, Part part, String callId, List<Picture> pictures) {
        var parts = new ArrayList<>(List.of(part));
        parts.addAll(history.timeline.images(pictures, callId));
        return history.answers.append(to, parts, "");
    }

    private Call add(NewCall given, String callId, Message message) {
        Call polled = polls().callOf(given.polls());
        var call = new Call();
        call.turnKey = requireNonNull(history.turns.newestKey());
        call.callId = callId;
        call.nth = freeNumber(callId, call.turnKey);
        call.number = history.state.rows.nextCall++;
        call.messageId = message.id();
        call.name = given.name();
        call.namespace = given.namespace();
        call.kind = given.kind();
        call.command = Excerpt.cut(given.command());
        call.makesCommits = Commits.areMadeBy(given.command());
        call.polls = polled == null ? null : given.polls();
        call.continuesCallId = polled == null ? null : polled.rowId();
        call.files = cut(given.files());
        call.startedAt = history.millis();
        call.input = Excerpt.of(given.input(), Excerpt.CHARS);
        call.output = given.output() == null ? null : Excerpt.of(given.output(), Excerpt.CHARS);
        call.inherited = history.origin == LineOrigin.INHERITED;
        history.turns.changeNewest(turn -> turn.calls++);
        return call;
    }

    private Polls polls() {
        return new Polls(history.store, history.state);
    }

    /** A call id that repeats in a turn gets a number, and another call's own id may look just like the result. */
    private int freeNumber(String callId, String turnKey) {
        int nth = highestNumber(callId, turnKey) + 1;
        Matcher numbered = NUMBERED.matcher(callId);
        if (nth == 1
                && callId.indexOf(':') > 0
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
        boolean ranBefore = history.turns.turnOf(requireNonNull(history.state.run)).keptRuns > 1;
        Call call = history.store.calls().find(callId, found -> !ranBefore || found.turnKey.equals(turnKey));
        return call != null && call.turnKey.equals(turnKey) ? call.nth : 0;
    }

    private static List<String> cut(List<String> files) {
        return files.isEmpty()
                ? List.of()
                : files.stream()
                        .distinct()
                        .limit(FILES)
                        .map(file -> Excerpt.cut(file, Excerpt.CHARS))
                        .toList();
    }

    /**
     * Gives an output to the newest call with this id that waits for one, else adds it to the newest that has one. With no such call
     * it is a note. Returns the position of the message that got it, or -1.
     *
     * @param reading is given the call that the output is about: for a poll, the one that it continues
     */
    public long result(String callId, String output, List<Picture> pictures, Function<Call, CallReport> reading) {
        HistoryStore store = history.store;
        Call waiting = store.calls().find(callId, Call::isWaiting);
        Call call = waiting != null ? waiting : store.calls().find(callId, found -> found.parentCallId == null);
        Message caller =
                call != null ? messageOf(call) : messageAt(history.state.callsWithoutRows.answer(callId, store));
        if (caller == null) {
            history.timeline.note(NoteKind.STRAY_RESULT, output, pictures);
            return -1;
        }
        append(caller, new Part.Result(callId, store.text(output)), callId, pictures);
        if (call != null) {
            if (waiting == null) {
                history.timeline.skipNote();
            }
            noteOutput(call, output, reading);
        }
        return caller.position();
    }

    private @Nullable Message messageOf(Call call) {
        Message open = history.state.draft == null ? null : history.answers.message();
        return open != null && open.id().equals(call.messageId)
                ? open
                : messageAt(history.timeline.positionOf(call.messageId));
    }

    private @Nullable Message messageAt(@Nullable Long position) {
        return position == null ? null : history.timeline.message(position);
    }

    private void noteOutput(Call call, String output, Function<Call, CallReport> reading) {
        if (call.turnKey.equals(history.turns.newestKey())) {
            history.turns.noteOutput();
        }
        call.output =
                call.output == null ? Excerpt.of(output, Excerpt.CHARS) : call.output.plus("\n", output, Excerpt.CHARS);
        Call polled = polls().callOf(call.polls);
        CallReport report = reading.apply(polled != null ? polled : call);
        Verdict verdict = report.verdict();
        if (verdict.durationMs() != null && (call.durationMs == null || call.evidence != Evidence.END_EVENT)) {
            call.durationMs = verdict.durationMs();
        }
        if (polled == null || report.refused()) {
            take(call, report);
            return;
        }
        // The end is the polled call's, so that one failure counts once.
        settle(call, CallStatus.OK, Evidence.HEADER);
        put(call);
        if (verdict.status() != CallStatus.RUNNING && verdict.evidence() == Evidence.HEADER) {
            polls().ended(requireNonNull(call.polls));
        }
        boolean isOfInnerCall = polled.kind == CallKind.SCRIPT && call.kind == CallKind.COMMAND;
        if (!isOfInnerCall || (polled.standsForCommands() && verdict.status() != CallStatus.RUNNING)) {
            take(polled, report);
        }
    }

    private void take(Call call, CallReport report) {
        Verdict verdict = report.verdict();
        // Of the several commands that a script may stand for, the first that fails decides.
        boolean isDecided = call.standsForCommands()
                && call.status == CallStatus.FAILED
                && (verdict.exitCode() == null
                        || requireNonNullElse(call.exitCode, 0L) != 0
                        || verdict.exitCode() == 0);
        // The line that ends a patch has no exit code, so an output supplies one that agrees with it.
        if (!isDecided
                && (settle(call, verdict.status(), verdict.evidence())
                        || (call.exitCode == null && call.status == verdict.status()))) {
            call.exitCode = verdict.exitCode();
        }
        call.commits =
                call.makesCommits ? Commits.plus(call.commits, report.printed().get()) : call.commits;
        report.leftRunning().forEach(name -> polls().leftRunning(name, call));
        put(call);
    }

    /** Takes the line that reports a call's end. Of several calls with its id, one of the turn that it names comes first. */
    public void end(CallEnd end, @Nullable String turnKey) {
        Call call = turnKey == null
                ? null
                : history.store.calls().find(end.callId(), found -> found.turnKey.equals(turnKey));
        call = call != null ? call : history.store.calls().find(end.callId(), any -> true);
        if (call == null || call.polls != null) {
            return;
        }
        Verdict verdict = end.verdict();
        boolean isPatch = call.kind == CallKind.PATCH || end.kind() == CallKind.PATCH;
        call.kind = isPatch ? CallKind.PATCH : call.kind == CallKind.OTHER ? end.kind() : call.kind;
        settle(call, verdict.status(), verdict.evidence());
        call.exitCode = verdict.exitCode() != null || verdict.status() == CallStatus.DECLINED
                ? verdict.exitCode()
                : call.exitCode;
        call.durationMs = verdict.durationMs() != null ? verdict.durationMs() : call.durationMs;
        call.namespace = call.namespace != null ? call.namespace : end.namespace();
        call.files = end.files().isEmpty() ? call.files : cut(end.files());
        call.commits = call.makesCommits ? Commits.plus(call.commits, end.printed()) : call.commits;
        put(call);
    }

    /** Ends the call that a {@link CallReport} left running under this name, if there is one. */
    public void endRunning(String name, Verdict verdict) {
        Call call = polls().callOf(name);
        if (call != null) {
            polls().ended(name);
            take(call, new CallReport(verdict, false, List.of(), () -> ""));
        }
    }

    /** Sets the status, unless it rests on better evidence, and returns whether it did. */
    private boolean settle(Call call, CallStatus status, Evidence evidence) {
        if (evidence.compareTo(call.evidence) < 0) {
            return false;
        }
        int failures = (status == CallStatus.FAILED ? 1 : 0) - (call.status == CallStatus.FAILED ? 1 : 0);
        if (failures != 0) {
            history.turns.change(call.turnKey, turn -> turn.failedCalls += failures);
        }
        call.status = status;
        call.evidence = evidence;
        return true;
    }

    /** Calls that still run now show as unknown. That follows from their numbers, so none is written again. */
    void turnEnded() {
        touchRunning();
        RowState rows = history.state.rows;
        rows.running.clear();
        rows.endedCalls = rows.nextCall;
    }

    void touchRunning() {
        RowState rows = history.state.rows;
        rows.running.forEach(number -> history.store.calls().touch(number, number + 1));
        history.store.calls().touch(rows.endedCalls, rows.unlistedCalls);
    }

    void undo(long firstCall) {
        RowState rows = history.state.rows;
        history.store.calls().remove(firstCall);
        rows.nextCall = firstCall;
        rows.endedCalls = firstCall;
        rows.unlistedCalls = 0;
    }

    private void put(Call call) {
        RowState rows = history.state.rows;
        rows.running.remove(Long.valueOf(call.number));
        if (call.status == CallStatus.RUNNING && call.number >= rows.endedCalls) {
            rows.running.add(call.number);
            if (rows.running.size() > LISTED_RUNNING) {
                rows.unlistedCalls = Math.max(rows.unlistedCalls, rows.running.remove(0) + 1);
            }
        }
        history.store.calls().put(call);
    }
}
