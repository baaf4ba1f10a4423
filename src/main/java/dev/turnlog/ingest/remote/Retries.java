package dev.turnlog.ingest.remote;

import dev.turnlog.ingest.remote.GatewayClient.NotNow.Kind;
import dev.turnlog.model.Failure;
import dev.turnlog.support.AwakeTime;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** Decides when a request that has failed is made again, how large it may then be, and when to give up. */
final class Retries {
    /** How long a shipper that is to end by itself goes on trying: with an address that has never answered, and with one that has. */
    private static final Duration FIRST_PATIENCE = Duration.ofSeconds(30);

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    /** A shorter outage is no news. */
    private static final Duration NOTICED = Duration.ofSeconds(5);

    private static final long LONGEST_PAUSE_MILLIS = 5000;

    private final boolean patient;
    private final Consumer<String> notices;
    private boolean hasReachedGateway;
    private int failures;
    private long failingSince;
    private boolean isTold;
    private int largestBytes = Protocol.REQUEST_BYTES;
    private int requestBytes = Protocol.REQUEST_BYTES;

    Retries(boolean patient, Consumer<String> notices) {
        this.patient = patient;
        this.notices = notices;
    }

    /** A proxy may have a lower limit than the gateway, and a slow line may not carry much in the time of one request. */
    int requestBytes() {
        return requestBytes;
    }

    void succeeded() {
        if (isTold) {
            notices.accept("the gateway answers again");
        }
        hasReachedGateway = true;
        failures = 0;
        isTold = false;
        requestBytes = Math.min(largestBytes, requestBytes + requestBytes / 8 + 1);
    }

    /** Returns how long to wait, or throws. */
    Duration failed(GatewayClient.NotNow cause, List<Parcel> parcels) {
        failingSince = failures++ == 0 ? AwakeTime.nanos() : failingSince;
        hasReachedGateway |= cause.kind == Kind.BUSY;
        if (cause.kind != Kind.BUSY && parcels.size() > 1) {
            requestBytes = parcels.stream().mapToInt(Parcel::size).sum() / 2;
        }
        largestBytes = cause.kind == Kind.TOO_LARGE ? requestBytes : largestBytes;
        if (cause.kind == Kind.TOO_LARGE && parcels.size() <= 1) {
            throw new Failure(
                    "a proxy before the gateway refuses a request as too large; it must allow at least 1 MiB");
        }
        Duration lasted = Duration.ofNanos(AwakeTime.nanos() - failingSince);
        if (!patient
                && ((cause.kind == Kind.UNTRUSTED && !hasReachedGateway)
                        || lasted.compareTo(hasReachedGateway ? PATIENCE : FIRST_PATIENCE) > 0)) {
            throw new Failure(String.valueOf(cause.getMessage()));
        }
        if (!isTold && (lasted.compareTo(NOTICED) > 0 || cause.kind == Kind.UNTRUSTED)) {
            isTold = true;
            notices.accept(cause.getMessage() + "; trying again");
        }
        // Chance keeps a fleet from coming back all at once.
        long longest = Math.min(LONGEST_PAUSE_MILLIS, 100L << Math.min(failures, 10));
        return cause.retryAfter.plusMillis(ThreadLocalRandom.current().nextLong(longest / 2, longest));
    }
}
