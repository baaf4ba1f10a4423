package dev.turnlog.gateway;

import dev.turnlog.ingest.files.HomeArchive;
import dev.turnlog.ingest.remote.News;
import dev.turnlog.ingest.remote.Parcel;
import dev.turnlog.ingest.remote.Protocol;
import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.model.Failure;
import dev.turnlog.support.Limits;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Stands between the senders and Kafka. All that it knows it reads from the topics, so any number of copies can run, and any can be killed. */
public final class Gateway implements AutoCloseable {
    /** A request of live lines is smaller than this. Larger ones have a lane of their own, so that backfills hold up no line. */
    private static final int SMALL_BYTES = 256 << 10;

    /** Compression can make a request a little larger. */
    private static final int BODY_BYTES = Protocol.REQUEST_BYTES + (64 << 10);

    private final Cluster cluster;
    private final RecordSender kafka;
    private final ReceiptFollower follower;
    private final HomeArchive.Bounds bounds;
    private final Crowd crowd = new Crowd();
    private final Lane small = new Lane(160);
    private final Lane large = new Lane(8);
    private final Lane uploads = new Lane(8);
    private final Counts counts = new Counts(new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder());

    /** A request cannot be taken now. Making it again does no harm. */
    public static final class Busy extends Failure {
        Busy(String cause) {
            super(cause);
        }
    }

    /** What this process has done. */
    public record Counts(LongAdder bytesIn, LongAdder receiptsOut, LongAdder refusedThreads, LongAdder busyAnswers) {}

    /** The topics of a shipper must exist. */
    public Gateway(Cluster cluster) {
        this(cluster, HomeArchive.Bounds.UPLOAD);
    }

    public Gateway(Cluster cluster, HomeArchive.Bounds bounds) {
        this.cluster = cluster;
        this.bounds = bounds;
        // Refuses a set that is retired, or that a newer turnlog has made.
        cluster.settings();
        this.kafka = new RecordSender(cluster, false).followingSettings();
        this.follower = new ReceiptFollower(cluster, kafka);
    }

    /** Answers one request of a shipper. The length is the body's, or -1 if it is not known. */
    @SuppressWarnings("try") // The places are only held.
    public News exchange(Sender sender, String host, InputStream body, long length, String cursor, boolean wantsCurrent)
            throws IOException {
        Visit visit = visit(sender, host);
        boolean isSmall = length >= 0 && length <= SMALL_BYTES;
        try (Lane.Place place = (isSmall ? small : large).enter(sender)) {
            byte[] packed = length > BODY_BYTES ? null : body.readNBytes(length < 0 ? BODY_BYTES + 1 : (int) length);
            if (packed == null || packed.length > BODY_BYTES) {
                throw new HomeArchive.TooLarge("a request has at most " + Protocol.REQUEST_BYTES + " bytes");
            }
            try (Lane.Place further = isSmall && Parcel.sizeOf(packed) > SMALL_BYTES ? large.enter(sender) : () -> {}) {
                return visit.exchange(Parcel.unpack(packed), cursor, wantsCurrent, crowd.pauseMillis(sender, host));
            }
        }
    }

    @SuppressWarnings("try") // The place is only held.
    public Upload.Outcome upload(Sender sender, Upload upload, InputStream archive, long length)
            throws IOException, InterruptedException {
        Visit visit = visit(sender, upload.host());
        // Refuses wrong labels before the archive is read.
        sender.attributed(upload.labels(), 0);
        if (length > bounds.bytes()) {
            throw HomeArchive.TooLarge.than(bounds);
        }
        try (Lane.Place place = uploads.enter(sender)) {
            return upload.ship(archive, bounds, visit);
        }
    }

    private Visit visit(Sender sender, String host) {
        String problem = follower.problem();
        if (problem != null) {
            throw new Busy(problem);
        }
        return new Visit(sender, Limits.checkedHost(host), cluster, follower, kafka, counts);
    }

    /** Waits a little until it can take requests. */
    public void awaitReady() {
        follower.awaitCurrent(Duration.ofSeconds(5));
    }

    public @Nullable String problem() {
        return follower.problem();
    }

    public Counts counts() {
        return counts;
    }

    /** Throws once it can never take a request again, as when its set is retired. */
    public void check() {
        follower.check();
        kafka.check();
    }

    @Override
    public void close() {
        try (kafka) {
            follower.close();
        }
    }
}
