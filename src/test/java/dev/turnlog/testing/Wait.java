package dev.turnlog.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for a condition. The limit only ends a test that has failed, and is no measure of speed. */
public final class Wait {
    public static final Duration LIMIT = Duration.ofSeconds(Long.getLong("wait.seconds", 180));

    private static final ConditionFactory PATIENT = await().atMost(LIMIT)
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(50))
            .pollInSameThread();

    private Wait() {}

    public static void until(Callable<Boolean> condition) {
        PATIENT.until(condition);
    }

    public static void untilAsserted(ThrowingRunnable assertion) {
        PATIENT.untilAsserted(assertion);
    }
}
