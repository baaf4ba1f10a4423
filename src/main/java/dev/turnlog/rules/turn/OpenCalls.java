package dev.turnlog.rules.turn;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Calls that wait for a result. Most get it on the next line, so only the old ones cost a write to the store. */
final class OpenCalls {
    private static final int RECENT = 16;

    List<OpenCall> recent = new ArrayList<>();

    record OpenCall(String callId, long position, boolean script) {}

    void open(OpenCall call, NativeStore store) {
        if (recent.size() == RECENT) {
            OpenCall oldest = recent.remove(0);
            store.mark(NativeStore.Index.OPEN_CALL, oldest.callId(), oldest.position());
        }
        recent.add(call);
    }

    /** The newest call that waits for this result. The store keeps only its position, so an old one is no script. */
    @Nullable
    OpenCall close(String callId, NativeStore store) {
        for (int i = recent.size() - 1; i >= 0; i--) {
            if (recent.get(i).callId().equals(callId)) {
                return recent.remove(i);
            }
        }
        Long position = store.mark(NativeStore.Index.OPEN_CALL, callId);
        if (position == null) {
            return null;
        }
        store.mark(NativeStore.Index.OPEN_CALL, callId, null);
        return new OpenCall(callId, position, false);
    }
}
