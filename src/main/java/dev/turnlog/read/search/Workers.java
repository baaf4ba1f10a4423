package dev.turnlog.read.search;

import dev.turnlog.support.Daemons;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** The cache's background threads. Without one of them the cache only grows staler, so no death may go unnoticed. */
final class Workers {
    private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);

    private final List<Thread> threads = new ArrayList<>();
    private final AtomicReference<@Nullable Death> death = new AtomicReference<>();
    private volatile boolean stopped;

    interface Step {
        void run() throws IOException, InterruptedException;
    }

    record Death(String worker, Throwable cause) {}

    /** Repeats a step on a new thread until {@link #stop}. */
    void start(String name, Step step) {
        threads.add(Daemons.start(name, () -> repeat(name, step)));
    }

    private void repeat(String name, Step step) {
        try {
            while (!stopped) {
                step.run();
            }
        } catch (Throwable cause) {
            // Errors count too: one message can overflow the stack, and a damaged index can fail an assertion.
            death.compareAndSet(null, new Death(name, cause));
            LoggerFactory.getLogger(Workers.class).error("the cache's {} has died", name, cause);
        }
    }

    /** The first death, if there has been one. */
    Optional<Death> death() {
        return Optional.ofNullable(death.get());
    }

    /** Returns whether all ended in good order. An interrupt would close their files, so the caller wakes any that waits. */
    boolean stop(Runnable wake) throws InterruptedException {
        stopped = true;
        wake.run();
        for (Thread thread : threads) {
            thread.join(STOP_PATIENCE.toMillis());
        }
        return death.get() == null && threads.stream().noneMatch(Thread::isAlive);
    }
}
