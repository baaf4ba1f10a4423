package dev.turnlog.records;

import dev.turnlog.support.Labels;
import dev.turnlog.support.Limits;
import dev.turnlog.support.WrongInput;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Whose an origin is.
 *
 * @param shippedBy the name of the gateway's token
 * @param version the greatest counts, since an erasure can change the order of the records
 */
public record Attribution(
        Map<String, String> labels, @Nullable String shippedBy, long version) {
    public static final Attribution NONE = new Attribution(Map.of(), null, 0);

    public @Nullable String owner() {
        return labels.get(Labels.OWNER);
    }

    public boolean isWithinLimits() {
        try {
            Labels.checked(labels);
            return shippedBy == null || shippedBy.length() <= Limits.NAME_CHARS;
        } catch (WrongInput past) {
            return false;
        }
    }

    public boolean saysTheSameAs(Attribution other) {
        return labels.equals(other.labels) && Objects.equals(shippedBy, other.shippedBy);
    }
}
