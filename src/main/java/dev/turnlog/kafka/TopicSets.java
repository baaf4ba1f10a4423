package dev.turnlog.kafka;

import dev.turnlog.records.SetSettings;
import dev.turnlog.records.Topic;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The sets of topics on a cluster. */
public final class TopicSets {
    private TopicSets() {}

    public static Set<String> topics(Cluster cluster) {
        return Cluster.await(cluster.admin().listTopics().names());
    }

    /** A set is known by two of its topics, since other applications may well have one that ends in "settings". */
    static List<String> prefixes(Cluster cluster) {
        Set<String> topics = topics(cluster);
        String suffix = "." + Topic.SETTINGS.suffix();
        return topics.stream()
                .filter(name -> name.endsWith(suffix))
                .map(name -> name.substring(0, name.length() - suffix.length()))
                .filter(prefix -> topics.contains(prefix + "." + Topic.SET_ASIDE.suffix()))
                .sorted()
                .toList();
    }

    public static SortedMap<String, SetSettings> settings(Cluster cluster) {
        var sets = new TreeMap<String, SetSettings>();
        for (String prefix : prefixes(cluster)) {
            try (Cluster set = Cluster.connect(cluster.connection().withTopicPrefix(prefix))) {
                sets.put(prefix, set.settings());
            }
        }
        return sets;
    }
}
