package dev.turnlog.transcript.codex;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.support.Json;
import dev.turnlog.support.Json.Shape;
import dev.turnlog.transcript.Workplace;
import java.io.IOException;

/** Finds a thread's working folders in its header and its settings. The folder of a single command is none of them. */
final class Workplaces {
    private static final Shape FIELDS = Shape.of("type cwd parent_thread_id source")
            .with("git", Shape.of("repository_url"))
            .with("thread_settings", Shape.of("cwd"));
    private static final Shape LINE = FIELDS.with("payload", FIELDS);

    private Workplaces() {}

    static Workplace in(JsonParser parser) throws IOException {
        JsonNode line = Json.read(parser, LINE);
        JsonNode payload = line.path("payload");
        JsonNode settings = switch (line.path("type").asText()) {
            // The earliest headers have no wrapper.
            case "" -> line;
            case "session_meta", "turn_context" -> payload;
            default -> payload.path("thread_settings");
        };
        return new Workplace(
                settings.path("cwd").textValue(),
                settings.path("git").path("repository_url").textValue(),
                LineParser.parentIn(settings));
    }
}
