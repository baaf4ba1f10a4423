package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.ProcessorFolder;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.StoredSettings;
import dev.turnlog.kafka.TopicSets;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.records.Control;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.broker.PowerCut;
import dev.turnlog.streams.Changelog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Deletes all that is derived in a set that a power cut may have damaged, so that a processor makes it again from the input. */
public final class Repair {
    private Repair() {}

    /** It can be repeated after a kill. Returns false for a set that needs no processor, since it is retired or was never begun. */
    public static boolean startAfresh(Cluster set, PowerCut powerCut, Path stateDir)
            throws IOException, InterruptedException {
        Optional<StoredSettings> stored = StoredSettings.read(set);
        if (stored.isEmpty() || stored.get().isRetired()) {
            return false;
        }
        new ProcessorGroup(set).evict();
        Path notes = powerCut.notes().resolve(set.connection().topicPrefix() + ".carryover");
        if (!Files.exists(notes)) {
            Erasures.recordExtents(set);
            Carryover.of(set).save(notes);
        }
        deleteDerived(set, stateDir);
        new TopicSetup(set, TopicSetup.Layout.ANY).prepare(null);
        Carryover.load(notes).sendTo(set);
        try (var sender = new RecordSender(set, false)) {
            var lost = new Control.FinishedBetween(
                    powerCut.lostBrokerStart().toEpochMilli(),
                    PowerCut.bootTime().toEpochMilli());
            set.partitions(Topic.CONTROL)
                    .forEach(partition -> sender.post(
                            Topic.CONTROL, Keys.ofPartition(partition.partition(), "finished-between"), lost));
            sender.flush();
        }
        return true;
    }

    private static void deleteDerived(Cluster set, Path stateDir) throws IOException, InterruptedException {
        ProcessorGroup.delete(set, set.applicationId());
        Set<String> existing = TopicSets.topics(set);
        Stream<String> derived = Arrays.stream(Topic.values())
                .filter(topic -> !topic.isInput() && topic != Topic.SETTINGS)
                .map(set::name);
        TopicSets.delete(
                set,
                Stream.concat(derived, Stream.of(Changelog.name(set)))
                        .filter(existing::contains)
                        .toList());
        new ProcessorFolder(stateDir, set).delete();
    }
}
