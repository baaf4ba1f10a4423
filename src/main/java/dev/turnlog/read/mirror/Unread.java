package dev.turnlog.read.mirror;

import java.util.function.Function;
import java.util.function.Supplier;

/**
 * A value that is still on disk, so that a reader can see whether it has the memory before it loads it.
 *
 * @param bytes the most stored bytes that are in memory at one time while the value is used
 */
public record Unread<T>(long bytes, Supplier<T> loader) {
    public T load() {
        return loader.get();
    }

    public <R> Unread<R> map(Function<T, R> change) {
        return new Unread<>(bytes, () -> change.apply(load()));
    }
}
