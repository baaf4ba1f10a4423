package dev.turnlog.records;

import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Table;
import dev.turnlog.support.Json;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A change to a shipped file that has taken back a message or a call. It is stored as JSON in its host's origin.
 *
 * @param time when the file was changed, by its host's clock
 * @param replaced the id of the generation that stood before
 */
public record Rewrite(Instant time, String host, String replaced) {
    private static final Comparator<Rewrite> OLDEST_FIRST =
            Comparator.comparing(Rewrite::time).thenComparing(Rewrite::host);

    /** A thread's rewrites. The first has replaced revision 1. */
    public static List<Rewrite> of(Conversation thread) {
        return of(thread.rows(Table.ORIGINS));
    }

    public static List<Rewrite> of(Stream<OriginRow> origins) {
        return origins.flatMap(origin -> in(origin.rewrites()).stream())
                .sorted(OLDEST_FIRST)
                .toList();
    }

    public static List<Rewrite> in(String json) {
        return Json.objectIn("{\"all\":" + json + "}")
                .path("all")
                .valueStream()
                .map(each -> new Rewrite(
                        Instant.parse(each.path("time").asText()),
                        each.path("host").asText(),
                        each.path("replaced").asText()))
                .toList();
    }

    public static String toJson(List<Rewrite> rewrites) {
        ArrayNode all = Json.object().arrayNode();
        rewrites.forEach(each -> all.addObject()
                .put("time", Table.TIME.format(each.time))
                .put("host", each.host)
                .put("replaced", each.replaced));
        return Json.text(all);
    }
}
