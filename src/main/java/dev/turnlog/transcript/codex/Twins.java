package dev.turnlog.transcript.codex;

import dev.turnlog.transcript.Latest;
import java.util.ArrayList;
import java.util.List;

/** Pairs the two copies that Codex stores of most output. Each copy pairs once, so real repeats survive. */
final class Twins {
    /** A twin follows within one model response. */
    private static final int REMEMBERED = 128;

    List<Long> events = new ArrayList<>();
    List<Long> items = new ArrayList<>();

    /** Whether the other channel has brought this fragment. */
    boolean take(Event.Output output, long hash) {
        return switch (output.channel()) {
            case EVENT -> items.remove(key(output, hash));
            case ITEM -> events.remove(key(output, hash));
            case ALONE -> false;
        };
    }

    void expect(Event.Output output, long hash) {
        if (output.channel() != Event.Channel.ALONE) {
            List<Long> waiting = output.channel() == Event.Channel.EVENT ? events : items;
            Latest.add(waiting, key(output, hash), REMEMBERED);
        }
    }

    private static Long key(Event.Output output, long hash) {
        return output.reasoning() ? ~hash : hash;
    }
}
