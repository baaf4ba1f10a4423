package dev.turnlog.client;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.ingest.files.JsonLines;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Tracks the items that were injected into a running turn, to find those that the model never saw. Codex does not
 * report this, but it writes the items that it used to the rollout.
 */
final class Injections {
    private final Path rollout;
    private final List<RolloutItem> expected = new ArrayList<>();
    private long from;

    Injections(Path rollout) {
        this.rollout = rollout;
    }

    static ObjectNode params(List<RolloutItem> items) {
        if (items.isEmpty()) {
            throw new IllegalArgumentException("invalid request: there are no items");
        }
        ObjectNode params = Json.object();
        for (RolloutItem item : items) {
            if (!item.type().equals(RolloutItem.RESPONSE_ITEM)) {
                throw new IllegalArgumentException(
                        "Codex is the only writer of its rollout, and takes response items only, not " + item.type());
            }
            params.withArray("/items").add(item.json());
        }
        return params;
    }

    synchronized void expect(List<RolloutItem> items) {
        from = expected.isEmpty() ? rollout.toFile().length() : from;
        expected.addAll(items);
    }

    /** Returns the injected items that have not appeared in the rollout, and stops tracking all items. */
    synchronized List<RolloutItem> takeUnwritten() {
        if (!expected.isEmpty()) {
            try {
                JsonLines.read(
                        rollout,
                        from,
                        "",
                        (line, start) -> expected.stream()
                                .filter(item -> item.json().properties().stream()
                                        .allMatch(field -> field.getValue().isNull()
                                                || field.getValue()
                                                        .equals(line.path("payload")
                                                                .path(field.getKey()))))
                                .findFirst()
                                .ifPresent(expected::remove),
                        letter -> {});
            } catch (IOException unreadable) {
                // Without the file nothing shows that the model saw the items, so they are reported as dropped.
            }
        }
        List<RolloutItem> unwritten = List.copyOf(expected);
        expected.clear();
        return unwritten;
    }
}
