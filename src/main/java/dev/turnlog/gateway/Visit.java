package dev.turnlog.gateway;

import dev.turnlog.ingest.remote.News;
import dev.turnlog.ingest.remote.Parcel;
import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.ingest.ship.Uplink;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Topic;
import dev.turnlog.secret.Masker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One sender at the gateway, for the length of a request. For an upload it is the uplink of the shipper that the gateway runs itself. */
final class Visit implements Uplink {
    /** Less than the time after which a proxy commonly gives up. */
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final Sender sender;
    private final String host;
    private final Cluster cluster;
    private final ReceiptFollower follower;
    private final RecordSender kafka;
    private final Admission admission;
    private final Gateway.Counts counts;
    private Cursor cursor;
    private boolean startsOver;

    Visit(
            Sender sender,
            String host,
            Cluster cluster,
            ReceiptFollower follower,
            RecordSender shared,
            Gateway.Counts counts) {
        this.sender = sender;
        this.host = host;
        this.cluster = cluster;
        this.follower = follower;
        this.counts = counts;
        this.kafka = shared.withOwnFailures(PATIENCE);
        this.cursor = follower.start;
        this.admission = new Admission(
                sender, host, follower.receipts, cluster.settings().without(), this::forward);
    }

    private void forward(Parcel parcel) {
        withKafka(() -> kafka.post(parcel.topic(), parcel.key(), parcel.value()));
        counts.bytesIn().add(parcel.value() == null ? 0 : parcel.value().length);
    }

    /** Whatever is wrong with Kafka is for an operator to mend, and the sender must try again. */
    private static void withKafka(Runnable work) {
        try {
            work.run();
        } catch (Failure | KafkaException e) {
            LoggerFactory.getLogger(Visit.class).warn("a request was not taken", e);
            throw new Gateway.Busy("Kafka does not take the records now");
        }
    }

    News exchange(List<Parcel> parcels, String given, boolean wantsCurrent, long pauseMillis) {
        Optional<Cursor> known = cursor.read(given);
        cursor = known.orElse(cursor);
        startsOver = known.isEmpty() && !given.isEmpty();
        parcels.forEach(admission::take);
        flush();
        if (wantsCurrent || known.isEmpty()) {
            awaitCurrent();
        }
        return news(given.isEmpty(), pauseMillis);
    }

    private void awaitCurrent() {
        if (!follower.awaitCurrent(PATIENCE)) {
            throw new Gateway.Busy("the broker does not answer");
        }
    }

    private News news(boolean withHostRecords, long pauseMillis) {
        ReceiptIndex.Page page = follower.receipts.after(cursor, sender, host);
        cursor = page.next();
        var records = new ArrayList<>(withHostRecords ? follower.hosts.of(sender, host) : List.of());
        records.addAll(page.receipts());
        Map<String, Boolean> refused = admission.takeRefused();
        counts.refusedThreads().add(refused.size());
        counts.receiptsOut().add(page.receipts().size());
        return new News(
                sender, masker().setting(), records, cursor.text(), page.more(), startsOver, refused, pauseMillis);
    }

    @Override
    public void post(Topic topic, String key, @Nullable Object value) {
        admission.take(Parcel.of(topic, key, value));
    }

    @Override
    public void flush() {
        withKafka(kafka::flush);
    }

    @Override
    public void flushWithin(Duration wait) {
        kafka.flushWithin(wait);
    }

    @Override
    public void check() {
        withKafka(kafka::check);
    }

    @Override
    public Masker masker() {
        return cluster.masker();
    }

    @Override
    public Attribution attributed(Map<String, String> labels, long version) {
        return sender.attributed(labels, version);
    }

    @Override
    public Map<String, HostRecord> hostRecords() {
        awaitCurrent();
        return News.hostRecordsIn(follower.hosts.of(sender, host));
    }

    @Override
    public void catchUp(Listener listener) {
        awaitCurrent();
        poll(Duration.ZERO, false, listener);
    }

    @Override
    public void poll(Duration wait, boolean isAwaited, Listener listener) {
        LockSupport.parkNanos(Math.min(wait.toNanos(), Duration.ofMillis(20).toNanos()));
        News news;
        do {
            news = news(false, 0);
            news.tell(listener);
        } while (news.more());
    }

    @Override
    public void close() {
        flush();
    }
}
