package dev.turnlog.gateway;

import dev.turnlog.ingest.remote.Parcel;
import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Hashes;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What senders have left in the hosts topic. Each has keys of its own there, so that none can replace another's by taking its host's name. */
final class HostShelf {
    private static final char MARK = '@';

    private final Map<String, Map<String, HostRecord>> bySender = new HashMap<>();

    static String storedKey(String key, Sender sender, String host) {
        return key + MARK + Hashes.uuid(sender.name(), host);
    }

    /** A null record is a tombstone. */
    synchronized void take(String storedKey, @Nullable HostRecord record) {
        int mark = storedKey.lastIndexOf(MARK);
        if (mark >= 0) {
            Map<String, HostRecord> own =
                    bySender.computeIfAbsent(storedKey.substring(mark), unused -> new HashMap<>(2));
            own.compute(
                    storedKey.substring(0, mark),
                    (key, before) -> record instanceof HostRecord.FileAnswer ? null : record);
            bySender.remove(storedKey.substring(mark), Map.of());
        }
    }

    synchronized List<Parcel> of(Sender sender, String host) {
        return bySender.getOrDefault(storedKey("", sender, host), Map.of()).entrySet().stream()
                .map(each -> Parcel.of(Topic.HOSTS, each.getKey(), each.getValue()))
                .toList();
    }

    /** The stored keys of the heartbeats that have outlived their use. */
    synchronized List<String> outlived(Instant now) {
        var keys = new ArrayList<String>();
        bySender.forEach((suffix, own) -> own.forEach((key, record) -> {
            if (record instanceof HostRecord.Heartbeat beat && beat.hasLeft(now)) {
                keys.add(key + suffix);
            }
        }));
        return keys;
    }
}
