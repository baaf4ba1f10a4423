package dev.turnlog.ingest.ship;

import dev.turnlog.records.Attribution;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Input;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.secret.Masker;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A shipper's way to its set: straight to Kafka, or through a gateway. Records arrive in the order in which they are posted. */
public interface Uplink extends AutoCloseable {
    /** Hears what the set has to tell a shipper, on the thread that asks. */
    interface Listener {
        /** A null receipt has been withdrawn. */
        void received(String key, @Nullable Receipt receipt);

        /** A gateway has dropped what was sent of a thread: because that is erased, or else because it is another sender's. */
        void refused(String threadId, boolean isErased);

        /** The receipts so far may no longer hold. All that do hold come next. */
        void startOver();
    }

    /** Sends a record without waiting for the broker. A null value is a tombstone. */
    void post(Topic topic, String key, @Nullable Object value);

    default void post(Input input) {
        post(input.topic(), input.key(), input);
    }

    /** Says that nothing more is about to be posted, so that what has gathered can go. */
    default void dispatch() {}

    /** Returns once the broker has all that was posted. */
    void flush();

    /** The same, but it gives up after that time. */
    void flushWithin(Duration wait);

    /** Throws once a record has failed, or nothing may be sent any more. */
    void check();

    /** The set's rules for secrets, as they are now. */
    Masker masker();

    /** The threads that the set was made without. A gateway refuses those itself. */
    default Collection<String> leftOut() {
        return List.of();
    }

    /** What the set would record of a sender with these labels. */
    Attribution attributed(Map<String, String> labels, long version);

    /** What earlier processes have left in the hosts topic, by key. */
    Map<String, HostRecord> hostRecords();

    /** Passes on all receipts up to now. */
    void catchUp(Listener listener);

    /**
     * Passes on the receipts that have come, and waits that long for some.
     *
     * @param isAwaited whether input is being held until they come
     */
    void poll(Duration wait, boolean isAwaited, Listener listener);

    @Override
    void close();
}
