package dev.turnlog.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A run of consecutive messages in history order, as {@link Conversation#page} returns it.
 *
 * @param older the cursor for fetching the messages before these, or null if there are none
 */
public record MessagePage(
        List<HistoryEntry> entries, @Nullable String older) {}
