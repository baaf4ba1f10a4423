package dev.turnlog.kafka;

import dev.turnlog.model.Failure;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.Topic;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.common.KafkaException;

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

    /** The settings of the sets that are in use. */
    public static SortedMap<String, SetSettings> settings(Cluster cluster) {
        var sets = new TreeMap<String, SetSettings>();
        for (String prefix : prefixes(cluster)) {
            try (Cluster set = Cluster.connect(cluster.connection().withTopicPrefix(prefix))) {
                if (StoredSettings.read(set).filter(StoredSettings::isRetired).isEmpty()) {
                    sets.put(prefix, set.settings());
                }
            }
        }
        return sets;
    }

    /** A successor may have been retired in its turn. This follows them as far as the caller may read. */
    static String lastSuccessor(Cluster cluster, String successor) {
        var seen = new HashSet<String>();
        String last = successor;
        while (seen.add(last)) {
            try (Cluster set = Cluster.connect(cluster.connection().withTopicPrefix(last))) {
                last = StoredSettings.read(set).map(StoredSettings::successor).orElse(last);
            } catch (KafkaException | Failure unreadable) {
                break;
            }
        }
        return last;
    }

    /** Deletes the topics, and returns once the broker has forgotten them. */
    public static void delete(Cluster cluster, List<String> names) throws InterruptedException {
        Cluster.await(cluster.admin().deleteTopics(names).all());
        while (!Collections.disjoint(topics(cluster), names)) {
            Thread.sleep(50);
        }
    }
}
