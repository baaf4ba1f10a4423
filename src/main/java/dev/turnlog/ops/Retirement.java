package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.StoredSettings;
import dev.turnlog.kafka.TopicSets;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Failure;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import dev.turnlog.streams.Changelog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;

/**
 * The deletion of a set that another has replaced.
 *
 * @param topics what goes, which is never the settings topic
 * @param inputReaders the other sets that read its input, which then stays
 */
public record Retirement(String successor, List<String> topics, List<String> inputReaders) {
    /** The time that running writers get to read the mark before their topics go. */
    private static final Duration NOTICE = Duration.ofSeconds(2);

    /** Changes nothing. A set that is retired already may have topics left, as after a kill. */
    public static Retirement plan(Cluster old, String successor) {
        SortedMap<String, SetSettings> sets = TopicSets.settings(old);
        Optional<StoredSettings> retired = StoredSettings.read(old).filter(StoredSettings::isRetired);
        retired.ifPresent(stored -> old.assume(stored.settings()));
        for (String prefix : retired.isPresent()
                ? List.of(successor)
                : List.of(old.connection().topicPrefix(), successor)) {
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
                .filter(topic -> topic != Topic.SETTINGS && (!topic.isInput() || sets.isEmpty()))
                .forEach(topic -> topics.add(old.name(topic)));
        topics.retainAll(TopicSets.topics(old));
        return new Retirement(successor, topics, List.copyOf(sets.keySet()));
    }

    public void carryOut(Cluster old) throws InterruptedException {
        mark(old);
        Thread.sleep(NOTICE.toMillis());
        try (Cluster heir = Cluster.connect(old.connection().withTopicPrefix(successor))) {
            if (topics.contains(old.name(Topic.ERASURES))) {
                LateErasures.passOn(old, heir);
            }
            if (topics.contains(old.name(Topic.AUDIT))) {
                new TopicSetup(heir, TopicSetup.Layout.ANY).ensure(Set.of(Topic.AUDIT));
                AuditLog.copy(old, heir);
            }
        }
        // Their offsets would make a later set of this name skip the input that stays.
        ProcessorGroup.delete(old, old.applicationId());
        ProcessorGroup.delete(old, Replay.copyGroup(old));
        TopicSets.delete(old, topics);
    }

    private void mark(Cluster old) {
        try (var sender = new RecordSender(old, false)) {
            sender.postAndWait(
                    Topic.SETTINGS,
                    StoredSettings.KEY,
                    old.settings(),
                    new TextHeader(TextHeader.SUCCESSOR, successor));
        }
    }
}
