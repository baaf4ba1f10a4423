package dev.turnlog.mcp;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.search.ThreadIndex;
import dev.turnlog.support.Json;
import java.io.IOException;

/** {@code list_threads}: the threads, newest first. */
final class ListThreadsTool {
    static ObjectNode answer(Question question) throws IOException {
        String after = question.given().parsed("after", ThreadIndex::checkedCursor);
        return question.history()
                .page(question.others(), question.threads(), after, question.limit(), (rows, older) -> {
                    ObjectNode answer = Json.object();
                    ArrayNode threads = answer.putArray("threads");
                    rows.forEach(row -> describe(question.load(row.listed()), threads.addObject()));
                    Brief.next(answer, older);
                    return answer;
                });
    }

    private static void describe(ListedThread listed, ObjectNode json) {
        HistoryThread thread = listed.thread();
        json.put("thread", thread.threadId());
        Brief.line(json, "title", thread.title(), 120);
        json.put("status", Json.word(thread.status())).put("messages", thread.messageCount());
        Brief.line(json, "updated", thread.updatedAt(), 40);
        Brief.line(json, "folder", thread.config().cwd(), 200);
        Brief.line(json, "repository", listed.repository(), 120);
        Brief.line(json, "branch", listed.branch(), 80);
        Brief.line(json, "last_answer", thread.lastAgentMessage(), 160);
    }
}
