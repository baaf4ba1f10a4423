package dev.turnlog.mcp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.Table;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.query.Arguments;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.stream.Collectors;

/** {@code file_history}: the turns whose patches changed a path, newest first. */
final class FileHistoryTool {
    private static final int LISTED_FILES = 3;

    static ObjectNode answer(Question question) throws IOException {
        Arguments given = question.given();

        var filter = new RowFilter(
                null, Json.word(CallStatus.OK), null, given.required("path"), null, null, given.window(), false, false);
        var turns = new LinkedHashMap<String, ObjectNode>();
        ObjectNode answer = Json.object();
        String next = question.forEachCall(
                filter,
                (conversation, call) -> describePatch(
                        question,
                        conversation,
                        call,
                        turns.computeIfAbsent(RowFilter.turnKey(call), key -> describeTurn(conversation, call))
                                .withArray("patches")
                                .addObject()));
        answer.putArray("turns").addAll(turns.values());
        Brief.next(answer, next);
        return answer.put(
                "hint",
                "Only patches count, and not what a command changed. Pass the thread and a patch's message, part and any view to read_call with field input for the patch, or to read_thread.");
    }

    private static ObjectNode describeTurn(StoredConversation conversation, CallRow call) {
        ObjectNode json = Json.object().put("thread", call.threadId());
        Brief.line(json, "title", conversation.title(), 80);
        conversation.row(Table.TURNS, call.turnId()).ifPresent(turn -> {
            Brief.line(json, "prompt", turn.prompt(), 200);
            Brief.line(json, "answer", turn.answer(), 200);
        });
        return json;
    }

    private static void describePatch(
            Question question, StoredConversation conversation, CallRow call, ObjectNode json) {
        Brief.line(json, "time", call.startedAt(), 40);
        Brief.line(json, "files", call.files().stream().limit(LISTED_FILES).collect(Collectors.joining(", ")), 200);
        if (call.files().size() > LISTED_FILES) {
            json.put("file_count", call.files().size());
        }
        question.addPlace(conversation, call, json);
    }
}
