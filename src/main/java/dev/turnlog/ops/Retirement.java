package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.TopicSets;
import dev.turnlog.model.Failure;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.Topic;
import dev.turnlog.streams.topology.Changelog;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SortedMap;
import org.apache.kafka.common.errors.GroupIdNotFoundException;

/**
 * The deletion of a set that another has replaced.
 *
 * @param topics what goes
 * @param inputReaders the other sets that read its input, which then stays
 */
public record Retirement(List<String> topics, List<String> inputReaders) {
    /** Changes nothing. */
    public static Retirement plan(Cluster old, String successor) {
        SortedMap<String, SetSettings> sets = TopicSets.settings(old);
        for (String prefix : List.of(old.connection().topicPrefix(), successor)) {
            if (!sets.containsKey(prefix)) {
                throw new Failure("there is no set " + prefix + "; there is: " + String.join(", ", sets.keySet()));
            }
        }
        sets.remove(old.connection().topicPrefix());
        if (new ProcessorGroup(old).members() > 0) {
            throw new Failure("processors of " + old.connection().topicPrefix() + " are running; stop them first");
        }
        sets.values().removeIf(set -> !set.inputPrefix().equals(old.settings().inputPrefix()));
        var topics = new ArrayList<>(List.of(Changelog.name(old)));
        Arrays.stream(Topic.values())
                .filter(topic -> !topic.isInput() || sets.isEmpty())
                .forEach(topic -> topics.add(old.name(topic)));
        topics.retainAll(TopicSets.topics(old));
        return new Retirement(topics, List.copyOf(sets.keySet()));
    }

    public void carryOut(Cluster old) throws InterruptedException {
        // Their offsets would make a later set of this name skip the input that stays.
        for (String group : List.of(old.applicationId(), Replay.copyGroup(old))) {
            try {
                Cluster.await(old.admin().deleteConsumerGroups(List.of(group)).all());
            } catch (GroupIdNotFoundException neverRan) {
                // Nothing to forget.
            }
        }
        Cluster.await(old.admin().deleteTopics(topics).all());
        while (!Collections.disjoint(TopicSets.topics(old), topics)) {
            Thread.sleep(50);
        }
    }
}
