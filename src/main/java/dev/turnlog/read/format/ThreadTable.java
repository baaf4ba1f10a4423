package dev.turnlog.read.format;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.Warning;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.support.Json;
import dev.turnlog.support.Times;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A table of threads for a terminal, with sub-agents folded under their parents. */
public final class ThreadTable {
    private static final int MIN_ID_CHARS = 13;

    private final Map<String, List<HistoryThread>> children = new HashMap<>();
    private final Map<String, ListedThread> byId = new HashMap<>();
    private final Set<String> placed = new HashSet<>();
    private final List<List<String>> rows = new ArrayList<>();
    private final int idChars;

    private ThreadTable(int idChars) {
        this.idChars = idChars;
    }

    /** The length to cut ids to, at which no two of all threads are alike. */
    public static int idChars(Stream<String> allIds) {
        List<String> ids = allIds.filter(id -> id.indexOf(':') < 0).sorted().toList();
        int common = IntStream.range(1, ids.size())
                .map(i ->
                        Arrays.mismatch(ids.get(i - 1).toCharArray(), ids.get(i).toCharArray()))
                .max()
                .orElse(0);
        return Math.max(MIN_ID_CHARS, common + 1);
    }

    /** An id with a colon is a sub-agent's. It opens with its session's, and so is shown whole. */
    static String shortId(String id, int chars) {
        return id.indexOf(':') < 0 ? id.substring(0, Math.min(chars, id.length())) : id;
    }

    /** With {@code foldInternal}, Codex's own threads, such as its approval reviewer's, are only counted. */
    public static String of(List<ListedThread> matching, List<ListedThread> all, boolean foldInternal) {
        var table = new ThreadTable(
                idChars(all.stream().map(listed -> listed.thread().threadId())));
        matching.forEach(listed -> table.byId.put(listed.thread().threadId(), listed));
        List<HistoryThread> shown = matching.stream()
                .filter(listed -> !foldInternal || listed.kind() != ThreadKind.INTERNAL)
                .map(ListedThread::thread)
                .toList();
        Set<String> ids = shown.stream().map(HistoryThread::threadId).collect(Collectors.toSet());
        shown.stream()
                .filter(thread -> thread.parentThreadId() != null)
                .forEach(child -> table.children
                        .computeIfAbsent(requireNonNull(child.parentThreadId()), id -> new ArrayList<>())
                        .add(child));
        shown.stream().filter(thread -> !ids.contains(thread.parentThreadId())).forEach(table::addTree);
        // Threads whose parents form a loop have no root.
        shown.forEach(table::addTree);
        int folded = matching.size() - shown.size();
        return Terminal.table(
                                List.of(
                                        "THREAD",
                                        "UPDATED",
                                        "AGENT",
                                        "STATUS",
                                        ">MESSAGES",
                                        ">TOKENS",
                                        "TITLE",
                                        "REPOSITORY",
                                        "BRANCH",
                                        matching.stream().anyMatch(listed -> listed.owner() != null) ? "OWNER" : "",
                                        "WARNINGS"),
                                table.rows)
                        .stripTrailing()
                + (folded == 0
                        ? ""
                        : "\n" + Terminal.count(folded, "internal thread") + " not shown; see --kind internal");
    }

    private void addTree(HistoryThread root) {
        var stack = new ArrayDeque<>(List.of(Map.entry(root, 0)));
        while (!stack.isEmpty()) {
            Map.Entry<HistoryThread, Integer> next = stack.pop();
            if (placed.add(next.getKey().threadId())) {
                add(next.getKey(), next.getValue());
                List<HistoryThread> below = children.getOrDefault(next.getKey().threadId(), List.of());
                for (int i = below.size() - 1; i >= 0; i--) {
                    stack.push(Map.entry(below.get(i), next.getValue() + 1));
                }
            }
        }
    }

    private void add(HistoryThread thread, int depth) {
        String indent = depth == 0 ? "" : "  ".repeat(Math.min(depth, 8) - 1) + "└ ";
        ListedThread listed = requireNonNull(byId.get(thread.threadId()));
        rows.add(List.of(
                shortId(thread.threadId(), idChars),
                Terminal.time(Times.parse(thread.updatedAt())),
                Terminal.line(listed.agent(), 12),
                Json.word(thread.status()),
                Terminal.number(thread.messageCount()),
                Terminal.number(thread.usage().totalTokens()),
                indent + Terminal.line(requireNonNullElse(thread.title(), "(no title)"), 44 - indent.length()),
                Terminal.line(shortName(listed.repository()), 24),
                Terminal.line(listed.branch(), 24),
                Terminal.line(listed.owner(), 24),
                thread.warnings().stream().map(Warning::code).distinct().collect(Collectors.joining(","))));
    }

    /** The last name in a repository's address. */
    private static String shortName(@Nullable String repository) {
        return repository == null
                ? ""
                : repository.replaceAll("(\\.git)?/?$", "").replaceFirst("(?s)^.*[/:]", "");
    }
}
