package dev.turnlog.read.query;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value that a thread or a row can be chosen by. An index stores these, and a filter compares them, so both agree. */
public record Facet(String name, String value) {
    private static final int MAX_DEPTH = 32;

    /** One facet, or none for a null value. */
    static Stream<Facet> of(String name, @Nullable Object value) {
        return value == null ? Stream.empty() : Stream.of(new Facet(name, value.toString()));
    }

    static String nameOfLabel(String label) {
        return "label:" + label;
    }

    static Stream<Facet> ofLabels(Map<String, String> labels) {
        return labels.entrySet().stream().map(label -> new Facet(nameOfLabel(label.getKey()), label.getValue()));
    }

    /** A facet for a whole path, and one for each of its ends that starts after a slash or a colon. */
    static Stream<Facet> ofEnds(String name, String path) {
        return Stream.concat(
                        Stream.of(path),
                        IntStream.iterate(path.length() - 1, at -> at >= 0, at -> at - 1)
                                .filter(at -> path.charAt(at) == '/' || path.charAt(at) == ':')
                                .limit(MAX_DEPTH)
                                .mapToObj(at -> path.substring(at + 1)))
                .map(end -> new Facet(name, end));
    }

    @SafeVarargs
    static List<Facet> all(Stream<Facet>... groups) {
        var facets = new ArrayList<Facet>();
        for (Stream<Facet> group : groups) {
            group.forEach(facets::add);
        }
        return facets;
    }
}
