package dev.turnlog.read.search;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.read.query.Spellings;
import dev.turnlog.support.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.lucene.document.SortedSetDocValuesField;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.util.BytesRef;

/** The folders, repositories, models, hosts, agents, owners, labels and names of labels that exist, each with its number of threads. */
public final class FacetCounts {
    private static final String FIELD = "suggestion";
    private static final List<String> NAMES =
            List.of("folders", "repositories", "models", "hosts", "agents", "owners", "labels", "labelNames");

    private final Map<String, Long> counts = new HashMap<>();

    FacetCounts() {}

    static Stream<SortedSetDocValuesField> fieldsOf(ListedThread listed, Set<String> models) {
        return Stream.of(
                        Stream.ofNullable(listed.thread().config().cwd()).map(cwd -> "folders " + cwd),
                        Stream.ofNullable(listed.repository()).map(repository -> "repositories " + repository),
                        Stream.ofNullable(listed.agent()).map(agent -> "agents " + agent),
                        Stream.ofNullable(listed.owner()).map(owner -> "owners " + owner),
                        listed.labels().entrySet().stream()
                                .map(label -> "labels " + label.getKey() + "=" + label.getValue()),
                        listed.labels().keySet().stream().map(name -> "labelNames " + name),
                        models.stream().map(model -> "models " + model),
                        listed.thread().provenance().stream().map(seen -> "hosts " + seen.host()))
                .flatMap(values -> values)
                .map(value -> new SortedSetDocValuesField(FIELD, new BytesRef(value)));
    }

    LuceneIndex.Matches countIn(LeafReaderContext segment) throws IOException {
        SortedSetDocValues values = DocValues.getSortedSet(segment.reader(), FIELD);
        return (doc, scorer) -> {
            int count = values.advanceExact(doc) ? values.docValueCount() : 0;
            for (int i = 0; i < count; i++) {
                counts.merge(values.lookupOrd(values.nextOrd()).utf8ToString(), 1L, Long::sum);
            }
        };
    }

    /** The most common values of each facet, and in {@code totals} how many it has. */
    public ObjectNode json(int limit) {
        ObjectNode json = Json.object();
        ObjectNode totals = Json.object();
        for (String name : NAMES) {
            Spellings spellings = switch (name) {
                case "folders" -> Spellings.ofFolders();
                case "repositories" -> Spellings.ofRepositories();
                default -> Spellings.exact();
            };
            List<Map.Entry<String, Long>> values = counts.entrySet().stream()
                    .filter(entry -> entry.getKey().startsWith(name + " "))
                    .collect(Collectors.toMap(
                            entry -> spellings.note(entry.getKey().substring(name.length() + 1)),
                            Map.Entry::getValue,
                            Long::sum))
                    .entrySet()
                    .stream()
                    .sorted(Map.Entry.<String, Long>comparingByValue()
                            .reversed()
                            .thenComparing(Map.Entry.comparingByKey()))
                    .toList();
            ArrayNode listed = json.putArray(name);
            values.stream()
                    .limit(limit)
                    .forEach(entry -> listed.addObject()
                            .put("value", spellings.shown(entry.getKey()))
                            .put("count", entry.getValue()));
            totals.put(name, values.size());
        }
        return json.set("totals", totals);
    }
}
