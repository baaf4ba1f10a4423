package dev.turnlog.read.query;

import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.Repositories;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** Makes one thing of the several ways to write a folder or a repository, and shows it in one of those ways. */
public final class Spellings {
    private final UnaryOperator<String> identity;
    private final UnaryOperator<String> tidy;
    private final Map<String, String> shown = new HashMap<>();

    private Spellings(UnaryOperator<String> identity, UnaryOperator<String> tidy) {
        this.identity = identity;
        this.tidy = tidy;
    }

    public static Spellings ofFolders() {
        return new Spellings(FolderPaths::identity, path -> FolderPaths.resolve(null, path));
    }

    public static Spellings ofRepositories() {
        return new Spellings(Repositories::identity, address -> address);
    }

    /** For what has only one spelling. */
    public static Spellings exact() {
        return new Spellings(value -> value, value -> value);
    }

    /** Returns what stands for all its spellings. The first by name is shown, so that the order of the threads does not matter. */
    public String note(String spelling) {
        String key = identity.apply(spelling);
        shown.merge(key, tidy.apply(spelling), BinaryOperator.minBy(Comparator.naturalOrder()));
        return key;
    }

    public String shown(String key) {
        return shown.getOrDefault(key, key);
    }
}
