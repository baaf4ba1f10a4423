package dev.turnlog.engine.publish;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.store.GenerationState;
import dev.turnlog.engine.store.ThreadState;
import dev.turnlog.engine.store.ThreadState.MergeState;
import dev.turnlog.engine.store.ThreadState.SavedState;
import dev.turnlog.engine.thread.OpenGeneration;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.engine.thread.Versions;
import dev.turnlog.history.HistoryState;
import dev.turnlog.history.Rows;
import dev.turnlog.model.MergeReport;
import dev.turnlog.model.Sighting;
import dev.turnlog.model.Spending;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.Usage;
import dev.turnlog.model.Warning;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Payload;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.support.Times;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Builds a thread's head, which is its record without the messages, and sends it if it has changed. */
public final class HeadPublisher {

    private final OpenThread thread;
    private final ThreadState state;
    private final List<GenerationState> whole;

    /** {@code whole} lists the generations that have reached their file's end, greatest first. */
    public HeadPublisher(OpenThread thread, List<GenerationState> whole) {
        this.thread = thread;
        this.state = thread.state;
        this.whole = whole;
    }

    /** Sends the head of a generation. A thread with neither that nor a snapshot has a head only to show its trouble. */
    public void publish(@Nullable OpenGeneration generation) {
        GenerationState current = generation == null ? new GenerationState() : generation.state;
        ThreadHead head = generation == null && state.snapshot() == null && !state.isStopped() ? null : head(current);
        SavedState saved = state.snapshot();
        publishRow(head, current.history, generation != null ? current.agent : saved == null ? null : saved.agent());
        if (generation != null && whole.size() < state.generations.size()) {
            new Origins(thread).noteRewrites();
        }
        byte[] encoded = head == null ? null : Codec.encode(head);
        long version = encoded == null ? 0 : Hashes.version(encoded);
        if (version != state.headVersion) {
            thread.output.send(Topic.HISTORY, thread.id, encoded);
            state.headVersion = version;
        }
        publishTally(head);
    }

    private void publishRow(@Nullable ThreadHead head, HistoryState history, @Nullable String agent) {
        var ledger = new Ledger(thread);
        if (head == null) {
            ledger.retract(Topic.THREADS, "");
            return;
        }
        SavedState saved = state.snapshot();
        String title = saved != null && saved.title() != null ? saved.shortTitle() : givenTitle(history);
        ledger.sendRow(Topic.THREADS, Rows.thread(head, title, history, agent));
    }

    private void publishTally(@Nullable ThreadHead head) {
        if (head == null) {
            if (state.tallyVersion != 0) {
                thread.output.send(Topic.RECEIPTS, Keys.tally(thread.id), null);
                state.tallyVersion = 0;
                thread.lastSent.remove(Topic.RECEIPTS);
            }
            return;
        }
        var counts = new Receipt.Tally(
                head.messageCount(),
                head.merge().mode(),
                head.warnings().stream().map(Warning::code).distinct().toList(),
                head.unreadableLines(),
                new TreeMap<>(head.unknownTypes()),
                Json.word(head.status()));
        if (counts.equals(thread.lastSent.put(Topic.RECEIPTS, counts))) {
            return;
        }
        byte[] tally = Codec.encode(counts);
        long version = Hashes.version(tally);
        if (version != state.tallyVersion) {
            thread.output.send(Topic.RECEIPTS, Keys.tally(thread.id), tally);
            state.tallyVersion = version;
        }
    }

    private ThreadHead head(GenerationState current) {
        HistoryState history = current.history;
        SavedState saved = state.snapshot();
        MergeState merge = state.merge;
        List<Spending> spending = spending();
        String savedAt = saved == null ? null : saved.version().updated();
        return new ThreadHead(
                thread.id,
                title(history, saved),
                history.outcome.status,
                history.outcome.status == ThreadStatus.COMPLETED ? history.outcome.lastAgentMessage : null,
                history.outcome.error,
                history.description.forkedFrom,
                history.description.parentThreadId,
                history.inheritedBefore,
                history.description.agentVersion,
                saved == null ? null : saved.sessionId(),
                history.description.createdAt,
                savedAt != null && Times.compare(savedAt, history.description.updatedAt) > 0
                        ? savedAt
                        : history.description.updatedAt,
                merge == null ? history.messageCount : merge.messageCount(),
                history.description.config,
                spending.stream().map(Spending::usage).reduce(Usage.NONE, Usage::plus),
                spending,
                merge == null ? MergeReport.NATIVE_ONLY : merge.report(),
                warnings(current),
                current.unused.unreadableLines,
                current.unused.unknownTypes,
                provenance(),
                state.historySum,
                state.setAsideSum);
    }

    private @Nullable Payload title(HistoryState history, @Nullable SavedState saved) {
        if (saved != null && saved.title() != null) {
            return saved.title();
        }
        return thread.optionalText(givenTitle(history));
    }

    /** The title of a thread whose snapshot gives none. */
    private @Nullable String givenTitle(HistoryState history) {
        return state.titles.stream()
                .max(Title.LATEST)
                .map(Title::name)
                .filter(name -> !name.isBlank())
                .orElse(history.title());
    }

    /** A revert leaves spent tokens in the file before it, so each of the thread's files counts once. */
    private List<Spending> spending() {
        var rows = new ArrayList<Spending>();
        Versions.counted(whole)
                .forEach(generation -> generation.history.spent.spending.forEach(row -> row.addTo(rows)));
        return rows;
    }

    private List<Warning> warnings(GenerationState current) {
        var warnings = new ArrayList<Warning>();
        String missing = current.generation.ancestry().missing();
        if (missing != null) {
            warnings.add(new Warning("missing_lines", missing));
        }
        current.unused.firstUnreadable.forEach(place -> warnings.add(new Warning("unreadable_line", place)));
        if (current.unused.unreadableLines > current.unused.firstUnreadable.size()) {
            warnings.add(new Warning(
                    "unreadable_line",
                    "and " + (current.unused.unreadableLines - current.unused.firstUnreadable.size()) + " more"));
        }
        if (whole.stream().anyMatch(other -> diverges(other, current))) {
            warnings.add(new Warning(
                    "diverged_copy",
                    "copies of rollout " + current.generation.rolloutId() + " differ, and the longest counts"));
        }
        if (state.trouble != null && state.isStopped()) {
            warnings.add(new Warning(state.trouble.kind().code(), state.trouble.cause()));
        }
        if (state.merge != null) {
            warnings.addAll(state.merge.warnings());
        }
        return warnings;
    }

    private boolean diverges(GenerationState other, GenerationState current) {
        return other != current
                && Generation.ORDER.compare(other.generation, current.generation) == 0
                && !requireNonNull(thread.current()).trail.passes(other.line.lineStart, other.line.lineStartChecksum);
    }

    private List<Sighting> provenance() {
        var byHost = new TreeMap<String, Sighting>();
        for (GenerationState generation : whole) {
            generation.accepted.files.forEach(
                    file -> byHost.putIfAbsent(file.sighting().host(), file.sighting()));
        }
        return byHost.values().stream().limit(16).toList();
    }
}
