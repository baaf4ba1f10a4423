package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Source;
import dev.turnlog.records.Outline;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sends slots to the topics where a merge has put them, and knows which keys it has filled, so that others can be retracted. */
final class Placing {
    final Set<String> inHistory = new HashSet<>();
    final Set<String> inSetAside = new HashSet<>();

    void sendSaved(ThreadUpdate thread, Slot slot, @Nullable Outline standsFor) {
        inHistory.add(slot.keySuffix());
        PublishedRecords.history(thread).sendSaved(slot, standsFor);
    }

    /** A slot without a source is set aside. */
    void sendNative(ThreadUpdate thread, Slot slot, @Nullable Source source) {
        PublishedRecords topic = source == null ? PublishedRecords.setAside(thread) : PublishedRecords.history(thread);
        (source == null ? inSetAside : inHistory).add(slot.keySuffix());
        topic.sendNative(slot, requireNonNullElse(source, Source.NATIVE), topic.get(slot.keySuffix()), null);
    }

    void retractUnlessSent(ThreadUpdate thread, String suffix) {
        retractUnlessIn(inHistory, PublishedRecords.history(thread), suffix);
        retractUnlessIn(inSetAside, PublishedRecords.setAside(thread), suffix);
    }

    private static void retractUnlessIn(Set<String> sent, PublishedRecords topic, String suffix) {
        if (!sent.contains(suffix)) {
            topic.retract(suffix, topic.get(suffix));
        }
    }
}
