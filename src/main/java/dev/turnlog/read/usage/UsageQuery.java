package dev.turnlog.read.usage;

import dev.turnlog.history.Period;
import dev.turnlog.model.Table;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.query.TimeWindow;
import dev.turnlog.support.WrongInput;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which spending to sum, and how to group it.
 *
 * @param window its ends are on quarters of an hour, since the usage table knows no finer times
 * @param model the only one whose requests count
 */
public record UsageQuery(
        List<UsageKey> keys,
        TimeWindow window,
        ZoneId zone,
        @Nullable String model) {
    private static final long QUARTER_SECONDS = Period.MILLIS / 1000;
    private static final Pattern LOCAL_TIME = Pattern.compile("\\d{4}-\\d\\d-\\d\\d(T[\\d:.]+)?");

    /**
     * Reads what the user gave. The defaults are all spending, by day, in UTC.
     *
     * @throws IllegalArgumentException with one line that names what is wrong
     */
    public static UsageQuery parse(
            List<String> by, @Nullable String from, @Nullable String to, @Nullable String timezone) {
        List<UsageKey> keys = by.stream()
                .flatMap(names -> Arrays.stream(names.split(",", -1)))
                .map(UsageKey::named)
                .distinct()
                .toList();
        ZoneId zone = zone(timezone == null ? "UTC" : timezone);
        var given = new TimeWindow(time("from", from, zone), time("to", to, zone));
        var window = new TimeWindow(quarter(given.from()), quarter(given.to()));
        if (window.from() != null && window.from().equals(window.to())) {
            throw new WrongInput("the window starts and ends at " + window.from()
                    + ": its end is left out, a date means its start, and a time goes back to its quarter of an hour");
        }
        return new UsageQuery(keys.isEmpty() ? List.of(UsageKey.DAY) : keys, window, zone, null);
    }

    public UsageQuery spentOn(@Nullable String onlyModel) {
        return new UsageQuery(keys, window, zone, onlyModel);
    }

    boolean includesModel(@Nullable String used) {
        return model == null || model.equals(used);
    }

    private static ZoneId zone(String name) {
        try {
            return ZoneId.of(ZoneId.getAvailableZoneIds().stream()
                    .filter(name::equalsIgnoreCase)
                    .findFirst()
                    .orElse(name));
        } catch (DateTimeException e) {
            throw new WrongInput(
                    "there is no time zone '" + name + "': a zone is like Europe/Berlin, UTC or +05:30", e);
        }
    }

    /** A time that names no zone is in the report's. */
    private static @Nullable Instant time(String name, @Nullable String text, ZoneId zone) {
        try {
            if (text == null || !LOCAL_TIME.matcher(text).matches()) {
                return text == null ? null : ThreadFilter.time(text);
            }
            return LocalDateTime.parse(text.contains("T") ? text : text + "T00:00")
                    .atZone(zone)
                    .toInstant();
        } catch (DateTimeException | IllegalArgumentException e) {
            throw new WrongInput(
                    "'" + text + "' is no time to count " + name
                            + ": a time is like 2026-01-02, 2026-01-02T03:00, 2026-01-02T03:00:00Z, 12h or 7d",
                    e);
        }
    }

    private static @Nullable Instant quarter(@Nullable Instant time) {
        return time == null
                ? null
                : Instant.ofEpochSecond(Math.floorDiv(time.getEpochSecond(), QUARTER_SECONDS) * QUARTER_SECONDS);
    }

    boolean isBounded() {
        return !window.isOpen();
    }

    boolean includesQuarter(Instant start) {
        return overlaps(start, start.plusSeconds(QUARTER_SECONDS));
    }

    boolean touchesDay(LocalDate day) {
        return overlaps(
                day.atStartOfDay(zone).toInstant(),
                day.plusDays(1).atStartOfDay(zone).toInstant());
    }

    private boolean overlaps(Instant start, Instant end) {
        return (window.from() == null || end.isAfter(window.from()))
                && (window.to() == null || start.isBefore(window.to()));
    }

    public List<Table<?>> neededTables() {
        return keys.stream()
                .<Table<?>>flatMap(key -> key.neededTable().stream())
                .toList();
    }
}
