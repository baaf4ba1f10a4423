package dev.turnlog.mcp;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.read.search.Hit;
import dev.turnlog.read.search.HitPage;
import dev.turnlog.read.search.SearchQuery;
import dev.turnlog.support.Json;
import java.io.IOException;

/** {@code search}: the messages that have some words. */
final class SearchTool {
    static ObjectNode answer(Question question) throws IOException {
        SearchQuery query = SearchQuery.of(question.given().required("query"), question.given(), question.limit());
        if (query.thread() != null) {
            // An unknown thread is the agent's mistake, which an empty answer would hide.
            question.threadId();
        }
        HitPage page = question.history().search(question.others(), query);
        ObjectNode answer = Json.object().put("total", page.total());
        ArrayNode hits = answer.putArray("hits");
        page.hits().forEach(hit -> describe(hit, hits.addObject()));
        Brief.next(answer, page.next());
        return answer.put(
                "hint",
                page.total() == 0
                        ? "One text must have every word, and words match whole. Try fewer words or filters, or * after the start of a word."
                        : "Pass a hit's thread, message, part and any view to read_thread for what led to it and followed, or to read_call for its whole text.");
    }

    private static void describe(Hit hit, ObjectNode json) {
        json.put("thread", hit.threadId()).put("title", hit.title());
        Brief.line(json, "time", hit.timestamp(), 40);
        if (hit.part() != null) {
            json.put("message", hit.id()).put("part", hit.part()).put("offset", hit.start());
            Brief.view(json, hit.view());
        }
        json.put("in", hit.field());
        Brief.line(json, "tool", hit.tool(), 60);
        json.put("snippet", hit.snippet().line(300));
    }
}
