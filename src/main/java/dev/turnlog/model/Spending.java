package dev.turnlog.model;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A thread's usage on one UTC day with one model. */
public record Spending(@Nullable String day, @Nullable String model, Usage usage) {
    /** Limits the rows so that a thread fits one Kafka record. Further usage goes to a row with no day and no model. */
    private static final int ROWS = 300;

    /** Adds this usage to the row with the same day and model, or appends it as a new row. */
    public void addTo(List<Spending> rows) {
        for (int i = rows.size() - 1; i >= 0; i--) {
            Spending row = rows.get(i);
            if (Objects.equals(row.day, day) && Objects.equals(row.model, model)) {
                rows.set(i, new Spending(day, model, row.usage.plus(usage)));
                return;
            }
        }
        if (rows.size() < ROWS || (day == null && model == null)) {
            rows.add(this);
        } else {
            new Spending(null, null, usage).addTo(rows);
        }
    }
}
