package dev.turnlog.engine.intake;

import dev.turnlog.engine.store.GenerationState;
import dev.turnlog.engine.thread.OpenGeneration;
import dev.turnlog.engine.thread.OpenThread;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Topic;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/** Keeps each generation closed exactly while it stands at the length of a closure, so that the order of the two does not matter. */
public record Closures(OpenThread thread, ReplyPattern replies) {
    /** A file that has grown past a closure has lifted it, so the shortest can go. */
    private static final int KEPT = 16;

    private static final Comparator<Extent.FileLength> ORDER = Comparator.comparing(Extent.FileLength::rolloutId)
            .thenComparing(Extent.FileLength::migrated)
            .thenComparingLong(Extent.FileLength::own)
            .thenComparingLong(Extent.FileLength::inherited);

    /** Returns whether a generation stands where the closure is. */
    public boolean accept(Closure closure) {
        var all = new TreeSet<>(ORDER);
        all.addAll(thread.state.closures);
        all.add(closure.file());
        thread.state.closures =
                new ArrayList<>(all.descendingSet().stream().limit(KEPT).toList());
        thread.send(Topic.RECEIPTS, closure.receiptKey(), closure);
        List<String> due = thread.state.isStopped()
                ? List.of()
                : thread.state.generations.stream()
                        .filter(id -> isDue(thread.brief(id)))
                        .toList();
        due.forEach(id -> closeIfDue(thread.generation(id)));
        return !due.isEmpty();
    }

    /** Bytes that are no whole line yet lift nothing. */
    private boolean isDue(GenerationState state) {
        long inherited = state.generation.ancestry().length();
        return thread.state.closures.stream()
                .anyMatch(file -> file.rolloutId().equals(state.generation.rolloutId())
                        && file.migrated() == state.generation.migrated()
                        && state.line.lineStart <= inherited + file.own()
                        && inherited + file.own() <= state.accepted.offset
                        && (!state.line.applied || inherited + file.own() == state.accepted.offset));
    }

    void closeIfDue(OpenGeneration generation) {
        if (!thread.state.closures.isEmpty() && isDue(generation.state)) {
            generation.builder(replies).closing.close();
        }
    }

    /** Comes before any further bytes are read. */
    void lift(OpenGeneration generation) {
        if (generation.state.history.isClosed()) {
            generation.builder(replies).closing.lift();
        }
    }
}
