package dev.turnlog.mcp;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Table;
import dev.turnlog.read.query.Arguments;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.support.Json;
import dev.turnlog.support.Records;
import java.io.IOException;

/** {@code list_calls}: the tool calls that match, newest first. */
final class ListCallsTool {
    private ListCallsTool() {}

    static ObjectNode answer(Question question) throws IOException {
        Arguments given = question.given();
        RowFilter filter = RowFilter.of(
                Table.CALLS, Arguments.of(name -> given.text(name.equals("status") ? "call_status" : name)));
        ObjectNode answer = Json.object();
        ArrayNode calls = answer.putArray("calls");
        String next = question.forEachCall(
                filter.threadId() == null ? filter : Records.with(filter, "threadId", question.threadId()),
                (conversation, call) -> {
                    ObjectNode json = calls.addObject().put("thread", call.threadId());
                    Brief.line(json, "time", call.startedAt(), 40);
                    Brief.line(json, "tool", call.name(), 60);
                    Brief.line(
                            json,
                            call.command() != null ? "command" : "input",
                            requireNonNullElse(call.command(), call.input()),
                            300);
                    Brief.outcome(json, call);
                    call.commits().forEach(hash -> json.withArray("commits").add(hash));
                    conversation
                            .row(Table.TURNS, call.turnId())
                            .ifPresent(turn -> Brief.line(json, "prompt", turn.prompt(), 120));
                    question.addPlace(conversation, call, json);
                });
        Brief.next(answer, next);
        return answer.put(
                "hint",
                "Pass a call's thread, message, part and view to read_call for its whole input or output, or to read_thread.");
    }
}
