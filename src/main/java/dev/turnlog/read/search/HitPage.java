package dev.turnlog.read.search;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a search.
 *
 * @param total the hits of all pages
 * @param next the cursor of the next page, or null
 */
public record HitPage(List<Hit> hits, long total, @Nullable String next) {
    static final HitPage EMPTY = new HitPage(List.of(), 0, null);
}
