package dev.turnlog.read.query;

import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Sighting;
import dev.turnlog.support.FolderPaths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The threads that a reader may see: those that meet any one set of limits. A thread whose host or folder is not known
 * is outside any limit on it.
 *
 * @param anyOf each has, by the name of a facet, the values of which a thread must have one
 */
public record ThreadScope(Set<Map<String, Set<String>>> anyOf) {
    public static final ThreadScope ALL = new ThreadScope(Set.of(Map.of()));

    /**
     * The threads on one of the hosts, that work in or under one of the folders, and whose first origin has one of each
     * label's values. An empty set limits nothing.
     */
    public ThreadScope(Set<String> hosts, Set<String> folders, Map<String, Set<String>> labels) {
        this(Set.of(limits(hosts, folders, labels)));
    }

    private static Map<String, Set<String>> limits(
            Set<String> hosts, Set<String> folders, Map<String, Set<String>> labels) {
        var limits = new HashMap<>(Map.of(
                "host",
                Set.copyOf(hosts),
                "folder",
                folders.stream().map(FolderPaths::identity).collect(Collectors.toUnmodifiableSet())));
        labels.forEach((name, values) -> limits.put(Facet.nameOfLabel(name), values));
        limits.values().removeIf(Set::isEmpty);
        return Map.copyOf(limits);
    }

    public ThreadScope or(ThreadScope other) {
        return equals(ALL) || other.equals(ALL)
                ? ALL
                : new ThreadScope(
                        Stream.concat(anyOf.stream(), other.anyOf.stream()).collect(Collectors.toUnmodifiableSet()));
    }

    public boolean includes(List<Sighting> provenance, @Nullable String cwd, @Nullable OriginRow firstOrigin) {
        List<Facet> facets = ThreadFilter.facetsOfPlace(provenance, cwd, ListedThread.labelsOf(firstOrigin));
        return anyOf.stream()
                .anyMatch(limits -> limits.entrySet().stream()
                        .allMatch(one -> facets.stream()
                                .anyMatch(facet -> facet.name().equals(one.getKey())
                                        && one.getValue().contains(facet.value()))));
    }
}
