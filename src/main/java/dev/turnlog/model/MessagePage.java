package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Messages in history order.
 *
 * @param older the cursor of the page before this one, or null if this is the first
 */
public record MessagePage(
        List<HistoryEntry> entries, @Nullable String older) {}
