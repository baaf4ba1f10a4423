package dev.turnlog.rules.turn;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls that wait for a result. Most get it on the next line, so only the old ones cost a write to the store. */
final class OpenCalls {
    private static final int RECENT = 16;

    List<OpenCall> recent = new ArrayList<>();

    record OpenCall(String callId, long position) {}

    void open(String callId, long position, NativeStore store) {
        if (recent.size() == RECENT) {
            OpenCall oldest = recent.remove(0);
            store.mark(NativeStore.Index.OPEN_CALL, oldest.callId(), oldest.position());
        }
        recent.add(new OpenCall(callId, position));
    }

    /** The position of the newest message that waits for this result. */
    @Nullable
    Long close(String callId, NativeStore store) {
        for (int i = recent.size() - 1; i >= 0; i--) {
            if (recent.get(i).callId().equals(callId)) {
                return recent.remove(i).position();
            }
        }
        Long position = store.mark(NativeStore.Index.OPEN_CALL, callId);
        if (position != null) {
            store.mark(NativeStore.Index.OPEN_CALL, callId, null);
        }
        return position;
    }
}
