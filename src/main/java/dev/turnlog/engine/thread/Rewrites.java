package dev.turnlog.engine.thread;

import dev.turnlog.engine.store.AcceptedBytes;
import dev.turnlog.records.FileState;
import dev.turnlog.records.Generation;
import dev.turnlog.transcript.Formats;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * The rule for a file that was rewritten. Where copies with one host, home and rollout id diverge, the one that was
 * modified later wins. A mere prefix never wins, since a file that was cut short has lost lines and not replaced them.
 */
public final class Rewrites {

    private Rewrites() {}

    /** What the rule needs to know of a generation. */
    public interface Copies<T> {
        Generation generation(T copy);

        AcceptedBytes accepted(T copy);

        /** Whether all of the shorter one's bytes are the first of the longer one's. */
        boolean isPrefix(T shorter, T longer);
    }

    /** Leaves one copy of each file, and puts the greatest first. */
    public static <T> List<T> survivors(List<T> all, Copies<T> copies) {
        return survivors(all, copies, (earlier, later) -> {});
    }

    /** The same, and it tells of each copy whose place a diverging one has taken, oldest first. */
    static <T> List<T> survivors(List<T> all, Copies<T> copies, BiConsumer<T, T> replaced) {
        Comparator<T> order = AcceptedBytes.order(copies::generation, copies::accepted);
        // The bytes that a file inherits can change while its own time stays, and then the later copy of the two wins.
        Comparator<T> byAge = Comparator.<T>comparingLong(copy -> copies.accepted(copy).modified)
                .thenComparingInt(copy -> copies.generation(copy).copyNumber())
                .thenComparing(order);
        Comparator<T> inOneFile = Comparator.<T>comparingInt(
                        copy -> copies.generation(copy).correction())
                .thenComparing(order);
        var byFile = new HashMap<List<Object>, T>();
        all.stream()
                .sorted(byAge)
                .forEach(copy ->
                        byFile.merge(fileOf(copies.generation(copy), copies.accepted(copy)), copy, (earlier, later) -> {
                            if (diverge(earlier, later, copies)) {
                                replaced.accept(earlier, later);
                                return later;
                            }
                            return inOneFile.compare(later, earlier) > 0 ? later : earlier;
                        }));
        return byFile.values().stream().sorted(order.reversed()).toList();
    }

    private static <T> boolean diverge(T one, T other, Copies<T> copies) {
        AcceptedBytes a = copies.accepted(one);
        AcceptedBytes b = copies.accepted(other);
        if (a.offset == b.offset) {
            return a.checksum != b.checksum;
        }
        return a.offset < b.offset ? !copies.isPrefix(one, other) : !copies.isPrefix(other, one);
    }

    /** Equal for the copies of one file. A migration makes another file, which supersedes the first whatever its time. */
    static List<Object> fileOf(Generation generation, AcceptedBytes accepted) {
        return accepted.files.stream()
                .map(FileState::sighting)
                .filter(seen -> seen.host().equals(generation.owner()))
                .flatMap(seen -> Formats.homeOf(seen.path()).stream())
                .<List<Object>>map(home -> List.of(
                        generation.owner(),
                        home,
                        generation.rolloutId(),
                        generation.migrated(),
                        generation.ancestry().length(),
                        generation.ancestry().missing() == null))
                .findFirst()
                .orElse(List.of(generation.id()));
    }
}
