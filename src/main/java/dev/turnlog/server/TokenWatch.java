package dev.turnlog.server;

import dev.turnlog.support.Daemons;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Looks for changes to the token file, and for tokens that have expired. A request does that itself, but an open socket
 * may never make another.
 */
final class TokenWatch implements AutoCloseable {
    private static final Duration INTERVAL = Duration.ofMillis(250);

    private final ScheduledExecutorService timer =
            Executors.newSingleThreadScheduledExecutor(work -> Daemons.create("tokens", work));
    private final TokenFile file;
    private final @Nullable Sockets sockets;
    private @Nullable Tokens told;

    @SuppressWarnings("FutureReturnValueIgnored") // A look throws nothing.
    TokenWatch(TokenFile file, @Nullable Sockets sockets) {
        this.file = file;
        this.sockets = sockets;
        timer.scheduleWithFixedDelay(this::look, 0, INTERVAL.toMillis(), TimeUnit.MILLISECONDS);
    }

    private void look() {
        try {
            file.refresh();
            Tokens now = file.tokens();
            if (sockets != null && !now.equals(told)) {
                sockets.tokensChanged();
                told = now;
            } else if (sockets != null) {
                sockets.endExpired();
            }
        } catch (RuntimeException | Error e) {
            // The timer would end in silence, and no removed token would close its sockets again.
            LoggerFactory.getLogger(TokenWatch.class).error("the token file could not be checked", e);
        }
    }

    /** It interrupts nothing, since an interrupted read would be reported as a file that cannot be read. */
    @Override
    public void close() {
        timer.shutdown();
    }
}
