package dev.turnlog.gateway;

import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.Receipt.OriginReceipt;
import dev.turnlog.support.Labels;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the receipts say of who may write one thread. */
final class ThreadClaims {
    /** The version of a receipt that a gateway writes itself, so that a thread is taken before any processor has seen it. */
    static final long PROVISIONAL = -1;

    private final Map<String, OriginReceipt> byHost = new LinkedHashMap<>(2);
    private @Nullable OriginReceipt first;

    /** Returns whether its host is new. */
    boolean take(OriginReceipt origin) {
        OriginReceipt before = byHost.get(origin.host());
        // The processors' word stands, and of two gateways' the earlier.
        if (isProvisional(origin) && first != null) {
            return false;
        }
        byHost.put(origin.host(), origin);
        if (origin.isFirst()) {
            first = origin;
        } else if (first != null && first.host().equals(origin.host())) {
            first = byHost.values().stream()
                    .filter(OriginReceipt::isFirst)
                    .reduce((earlier, later) -> later)
                    .orElse(first);
        }
        return before == null;
    }

    static boolean isProvisional(OriginReceipt origin) {
        return origin.attribution().version() == PROVISIONAL;
    }

    Set<String> hosts() {
        return byHost.keySet();
    }

    boolean isClaimed() {
        return first != null;
    }

    /** Only a token's own owner counts, since a sender can give any label. */
    boolean allow(Sender sender) {
        String owner = sender.labels().get(Labels.OWNER);
        return first != null
                && (sender.name().equals(first.attribution().shippedBy())
                        || (owner != null && owner.equals(first.attribution().owner())));
    }

    /** What the processors have recorded for a host. */
    Attribution recordedFor(String host) {
        OriginReceipt origin = byHost.get(host);
        return origin == null || isProvisional(origin) ? Attribution.NONE : origin.attribution();
    }
}
