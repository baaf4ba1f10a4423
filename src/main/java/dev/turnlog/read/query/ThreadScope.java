package dev.turnlog.read.query;

import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Sighting;
import dev.turnlog.support.FolderPaths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The threads that a reader may see: those on one of the hosts, that work in or under one of the folders, and whose first origin has one of each label's values. An empty set
 * limits nothing. A thread whose host or folder is not known is outside any limit on it.
 */
public record ThreadScope(Set<String> hosts, Set<String> folders, Map<String, Set<String>> labels) {
    public static final ThreadScope ALL = new ThreadScope(Set.of(), Set.of(), Map.of());

    public ThreadScope {
        hosts = Set.copyOf(hosts);
        folders = folders.stream().map(FolderPaths::identity).collect(Collectors.toUnmodifiableSet());
    }

    /** By the name of a facet, the values of which a thread must have one. */
    public Map<String, Set<String>> wanted() {
        var wanted = new HashMap<>(Map.of("host", hosts, "folder", folders));
        labels.forEach((name, values) -> wanted.put(Facet.nameOfLabel(name), values));
        wanted.values().removeIf(Set::isEmpty);
        return wanted;
    }

    public boolean includes(
            List<Sighting> provenance, @Nullable String cwd, Supplier<@Nullable OriginRow> firstOrigin) {
        List<Facet> facets = ThreadFilter.facetsOfPlace(
                provenance, cwd, labels.isEmpty() ? Map.of() : ListedThread.labelsOf(firstOrigin.get()));
        return wanted().entrySet().stream()
                .allMatch(one -> facets.stream()
                        .anyMatch(facet -> facet.name().equals(one.getKey())
                                && one.getValue().contains(facet.value())));
    }
}
