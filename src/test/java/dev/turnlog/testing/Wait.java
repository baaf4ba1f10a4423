package dev.turnlog.testing;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;

/** Waits for a condition. The limit only ends a test that has failed, and is no measure of speed. */
public final class Wait {
    private static final ConditionFactory PATIENT = await().atMost(Duration.ofMinutes(3))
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
