package dev.turnlog.gateway;

import dev.turnlog.ingest.remote.Sender;
import java.util.HashMap;
import java.util.Map;

/** A number of places for requests of one size. A token gets half of them at most, so that no sender starves the others. */
final class Lane {
    private final int places;
    private final Map<String, Integer> takenByToken = new HashMap<>();
    private int taken;

    interface Place extends AutoCloseable {
        @Override
        void close();
    }

    Lane(int places) {
        this.places = places;
    }

    /** Throws {@link Gateway.Busy} if there is none for this token. */
    synchronized Place enter(Sender sender) {
        if (taken == places || takenByToken.getOrDefault(sender.name(), 0) >= places / 2) {
            throw new Gateway.Busy("the gateway is full; try again shortly");
        }
        count(sender, 1);
        return () -> count(sender, -1);
    }

    private synchronized void count(Sender sender, int more) {
        taken += more;
        takenByToken.merge(sender.name(), more, (before, added) -> before + added == 0 ? null : before + added);
    }
}
