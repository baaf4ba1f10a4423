package dev.turnlog.read.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Spending;
import dev.turnlog.model.Usage;
import dev.turnlog.support.Json;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** Tokens by day, model, folder or host. Every grouping has the same total. */
public final class UsageReport {
    public enum By {
        DAY,
        MODEL,
        FOLDER,
        HOST
    }

    private final By by;
    private final SortedMap<String, Usage> rows = new TreeMap<>();

    public UsageReport(By by) {
        this.by = by;
    }

    /** A thread that several hosts hold counts under the first by name. */
    public void add(HistoryThread thread) {
        for (Spending spending : thread.spending()) {
            String key = switch (by) {
                case DAY -> spending.day();
                case MODEL -> spending.model();
                case FOLDER -> thread.config().cwd();
                case HOST ->
                    thread.provenance().isEmpty()
                            ? null
                            : thread.provenance().get(0).host();
            };
            rows.merge(requireNonNullElse(key, "(unknown)"), spending.usage(), Usage::plus);
        }
    }

    public SortedMap<String, Usage> rows() {
        return rows;
    }

    public List<ObjectNode> json() {
        return rows.entrySet().stream()
                .map(row -> Json.object()
                        .put("key", row.getKey())
                        .put("inputTokens", row.getValue().inputTokens())
                        .put("cachedInputTokens", row.getValue().cachedInputTokens())
                        .put("outputTokens", row.getValue().outputTokens()))
                .toList();
    }
}
