package dev.turnlog.model;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A thread's usage on one UTC day with one model. */
public record Spending(@Nullable String day, @Nullable String model, Usage usage) {
    /** Keeps the head in one record. Usage past this many rows is kept under no day and no model. */
    private static final int ROWS = 300;

    /** Adds this to its row in the list. */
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
