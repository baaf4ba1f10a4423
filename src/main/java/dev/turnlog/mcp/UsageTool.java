package dev.turnlog.mcp;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.read.query.Arguments;
import dev.turnlog.read.usage.UsageFormat;
import dev.turnlog.read.usage.UsageQuery;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** {@code usage}: tokens and their estimated cost, with the groups that spent most first. */
final class UsageTool {
    private UsageTool() {}

    static ObjectNode answer(Question question) throws IOException {
        Arguments given = question.given();
        UsageQuery query = UsageQuery.parse(
                Stream.ofNullable(given.text("by")).toList(),
                given.text("from"),
                given.text("to"),
                given.text("timezone"));
        var format = new UsageFormat(
                question.history().usage(query, question.prices(), question.threads(), question.admit()));
        List<ObjectNode> groups = format.json()
                .sorted(Comparator.comparingLong(
                        group -> -group.path("inputTokens").asLong()
                                - group.path("outputTokens").asLong()))
                .toList();
        ObjectNode answer = format.summary().put("group_count", groups.size());
        ArrayNode listed = answer.putArray("groups");
        groups.stream().limit(question.limit()).forEach(group -> {
            Brief.line(group, "title", group.path("title").textValue(), 80);
            listed.add(group.<ObjectNode>without("keys"));
        });
        return answer;
    }
}
