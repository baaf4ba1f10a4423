package dev.turnlog.cli;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Lets a command finish in good order on SIGTERM and Ctrl-C. */
final class StopSignal {
    private static final CountDownLatch REQUESTED = new CountDownLatch(1);
    private static final CompletableFuture<Integer> STATUS = new CompletableFuture<>();

    /** A command that is blocked on a broker that has gone is interrupted after this long. */
    private static final int GRACE_SECONDS = 3;

    private static final int LIMIT_SECONDS = 40;

    private static volatile boolean polled;
    private static volatile boolean noticed;

    private StopSignal() {}

    static void install() {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            if (STATUS.isDone()) {
                return;
            }
            REQUESTED.countDown();
            if (polled) {
                STATUS.copy()
                        .completeOnTimeout(1, GRACE_SECONDS, TimeUnit.SECONDS)
                        .join();
            }
            if (!noticed && !STATUS.isDone()) {
                main.interrupt();
            }
            // Only halt can set the status once the JVM is shutting down.
            Runtime.getRuntime()
                    .halt(STATUS.completeOnTimeout(1, LIMIT_SECONDS, TimeUnit.SECONDS)
                            .join());
        }));
    }

    /** Promises that the command will ask {@link #requested}, so that a signal during its start ends it cleanly too. */
    static void expect() {
        polled = true;
    }

    static boolean requested() {
        polled = true;
        noticed = REQUESTED.getCount() == 0;
        return noticed;
    }

    static boolean wasRequested() {
        return REQUESTED.getCount() == 0;
    }

    /** Waits that long, or until a stop is requested. */
    static boolean requestedWithin(Duration wait) throws InterruptedException {
        polled = true;
        return REQUESTED.await(wait.toMillis(), TimeUnit.MILLISECONDS) && requested();
    }

    static void exit(int status) {
        STATUS.complete(status);
        System.exit(status);
    }
}
