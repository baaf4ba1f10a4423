package dev.turnlog.ops.erasure;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.ops.PromptList;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.support.Limits;
import dev.turnlog.support.Times;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a set holds that can be erased. Reading it changes nothing. */
public final class Inventory {

    private final SortedMap<String, ThreadHead> heads;
    private final Map<String, Instant> newestPrompts;
    private final SortedMap<String, Erasure> erasures;
    private final List<DeadLetter> strayLetters = new ArrayList<>();
    private final Set<String> threadIds = new HashSet<>();

    /** The threads that began with a copy of a thread's lines or were started by it, by that thread. */
    private final Map<String, SortedSet<String>> children = new HashMap<>();

    public Inventory(Cluster cluster) {
        heads = TopicScan.heads(cluster);
        newestPrompts = PromptList.newestByThread(cluster);
        erasures = Erasures.latest(cluster);
        heads.forEach((id, head) ->
                Stream.of(head.forkedFrom(), head.parentThreadId()).forEach(source -> inherits(id, source)));
        HostRecords.receipts(cluster).forEach(this::note);
        KeyedInput.letters(cluster).forEach((key, letter) -> {
            if (letter.threadId() == null) {
                strayLetters.add(letter);
            }
            threadIds.add(Keys.threadOf(key));
        });
        SetStatus.read(cluster).troubles().forEach(trouble -> threadIds.add(trouble.threadId()));
        Stream.of(heads, newestPrompts, erasures).forEach(byThread -> threadIds.addAll(byThread.keySet()));
    }

    private void note(String key, Receipt receipt) {
        threadIds.add(Keys.threadOf(key));
        if (receipt instanceof Receipt.FileProgress file && heads.containsKey(file.threadId())) {
            file.generation().ancestry().segments().forEach(base -> inherits(file.threadId(), base.threadId()));
        }
    }

    private void inherits(String heir, @Nullable String source) {
        if (source != null && !source.equals(heir)) {
            children.computeIfAbsent(source, id -> new TreeSet<>()).add(heir);
        }
    }

    /** Every thread of which anything is stored, or that has been erased. */
    public Stream<String> threadIds() {
        return threadIds.stream().filter(Limits::isThreadId);
    }

    public Optional<ThreadHead> head(String threadId) {
        return Optional.ofNullable(heads.get(threadId));
    }

    /** A thread of which only prompts were shipped goes by the newest of those. */
    public Optional<Instant> updatedAt(String threadId) {
        ThreadHead head = heads.get(threadId);
        return Optional.ofNullable(head != null ? Times.parse(head.updatedAt()) : newestPrompts.get(threadId));
    }

    /** The threads that were last updated before a time. One that has no time is never among them. */
    public SortedSet<String> olderThan(Instant time) {
        return threadIds()
                .filter(id -> updatedAt(id).filter(time::isAfter).isPresent())
                .filter(id -> Optional.ofNullable(erasures.get(id))
                        .filter(Erasure::keepsAway)
                        .isEmpty())
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The other threads that descend from these, each with the one that it descends from. */
    public SortedMap<String, String> heirsOf(Set<String> sources) {
        var heirs = new TreeMap<String, String>();
        for (String source : sources) {
            var open = new ArrayDeque<>(List.of(source));
            while (!open.isEmpty()) {
                for (String child : children.getOrDefault(open.remove(), Collections.emptySortedSet())) {
                    if (!sources.contains(child) && heirs.putIfAbsent(child, source) == null) {
                        open.add(child);
                    }
                }
            }
        }
        return heirs;
    }

    /** The dead letters that belong to no thread, without their bytes. Any thread's text may be in them. */
    public List<DeadLetter> strayLetters() {
        return strayLetters;
    }
}
