package dev.turnlog.server;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.TurnRow;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.usage.TurnCosts;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Answers {@code /api/threads/{id}/outline}: a few facts of each turn, and the threads that it is related to. */
record ThreadOutline(ScopedHistory history, StoredConversation conversation, Prices prices) {
    private static final int LISTED = 200;
    private static final int PROMPT_COLUMNS = 300;

    private record FailedCall(Instant startedAt, String messageId, String callId) {}

    /** What is kept of one turn's calls, whose rows are read one at a time. */
    private static final class Calls {
        final Set<String> files = new TreeSet<>();
        final List<FailedCall> failed = new ArrayList<>();

        void add(CallRow call) {
            if (call.status() == CallStatus.OK) {
                files.addAll(call.files());
            } else if (call.status() == CallStatus.FAILED) {
                failed.add(new FailedCall(
                        requireNonNullElse(call.startedAt(), Instant.EPOCH), call.messageId(), call.callId()));
            }
        }
    }

    /** With no {@code turnIds} it writes every turn. */
    void write(List<String> turnIds, JsonGenerator json) throws IOException {
        HistoryThread thread = conversation.thread();
        writeRelative("parent", thread.parentThreadId(), json);
        writeRelative("forkedFrom", thread.forkedFrom(), json);
        json.writeNumberField("inheritedBefore", thread.inheritedBefore());
        json.writeArrayFieldStart("subAgents");
        for (String child : history.childrenOf(thread.threadId(), LISTED)) {
            Optional<JsonNode> known = relative(child);
            if (known.isPresent()) {
                Json.write(known.get(), json);
            }
        }
        json.writeEndArray();

        var calls = new HashMap<String, Calls>();
        rows(Table.CALLS, turnIds)
                .forEach(call -> calls.computeIfAbsent(call.turnId(), unused -> new Calls())
                        .add(call));
        var costs = new TurnCosts(conversation.rows(Table.USAGE), prices);
        var starts = new HashSet<@Nullable Instant>();
        // A fork's copies of earlier turns may all have the time of the copying.
        boolean hasTies = !rows(Table.TURNS, turnIds).allMatch(turn -> starts.add(turn.startedAt()));
        Map<String, Long> positions = hasTies ? conversation.turnPositions() : Map.of();
        json.writeArrayFieldStart("turns");
        for (Iterator<TurnRow> turns = rows(Table.TURNS, turnIds).iterator(); turns.hasNext(); ) {
            TurnRow turn = turns.next();
            Json.write(
                    turn(turn, calls.getOrDefault(turn.turnId(), new Calls()))
                            .put("estimatedCostUsd", costs.of(turn))
                            .put("position", positions.get(turn.turnId())),
                    json);
        }
        json.writeEndArray();
    }

    private <R extends TableRow> Stream<R> rows(Table<R> table, List<String> turnIds) {
        return turnIds.isEmpty() ? conversation.rows(table) : conversation.rowsOfTurns(table, turnIds);
    }

    private void writeRelative(String field, @Nullable String threadId, JsonGenerator json) throws IOException {
        json.writeFieldName(field);
        Json.write(Optional.ofNullable(threadId).flatMap(this::relative).orElse(NullNode.getInstance()), json);
    }

    private Optional<JsonNode> relative(String threadId) {
        return history.glance(threadId, other -> other.row(Table.THREADS))
                .flatMap(row -> row)
                .map(row -> Json.object()
                        .put("threadId", threadId)
                        .put("title", row.title() == null ? null : Terminal.line(row.title(), PROMPT_COLUMNS))
                        .put("agentName", row.agentName())
                        .put("status", Json.word(row.status())));
    }

    private static ObjectNode turn(TurnRow turn, Calls calls) {
        ObjectNode json = Json.object()
                .put("turnId", turn.turnId())
                .put("status", Json.word(turn.status()))
                .put("error", turn.error())
                .put("undone", turn.undone())
                .put("prompt", turn.prompt() == null ? null : Terminal.line(turn.prompt(), PROMPT_COLUMNS))
                .put("startedAt", Objects.toString(turn.startedAt(), null))
                .put("durationMs", turn.durationMs())
                .put("tokens", turn.inputTokens() + turn.outputTokens())
                .put("fileCount", calls.files.size())
                .put("failedCallCount", calls.failed.size());
        calls.files.stream().limit(LISTED).forEach(json.putArray("files")::add);
        ArrayNode failed = json.putArray("failedCalls");
        calls.failed.stream()
                .sorted(Comparator.comparing(FailedCall::startedAt))
                .limit(LISTED)
                .forEach(call ->
                        failed.addObject().put("messageId", call.messageId()).put("callId", call.callId()));
        return json;
    }
}
