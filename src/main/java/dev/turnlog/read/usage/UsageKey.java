package dev.turnlog.read.usage;

import dev.turnlog.model.Table;
import dev.turnlog.support.Json;
import dev.turnlog.support.Labels;
import dev.turnlog.support.WrongInput;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What spending can be grouped by.
 *
 * @param name as a user writes it
 */
public record UsageKey(Kind kind, String name) {
    private static final String LABEL_PREFIX = "label:";

    public static final UsageKey DAY = named("day");
    public static final UsageKey THREAD = named("thread");

    public enum Kind {
        DAY,
        WEEK,
        MONTH,
        MODEL,
        FOLDER,
        REPOSITORY,
        HOST,
        THREAD,
        AGENT,
        OWNER,
        LABEL
    }

    public static UsageKey named(String given) {
        String name = given.strip();
        if (name.regionMatches(true, 0, LABEL_PREFIX, 0, LABEL_PREFIX.length())) {
            return new UsageKey(Kind.LABEL, LABEL_PREFIX + Labels.checkedName(name.substring(LABEL_PREFIX.length())));
        }
        Set<Kind> plain = EnumSet.complementOf(EnumSet.of(Kind.LABEL));
        return plain.stream()
                .filter(kind -> kind.name().equalsIgnoreCase(name))
                .findFirst()
                .map(kind -> new UsageKey(kind, Json.word(kind)))
                .orElseThrow(() -> new WrongInput("usage cannot be grouped by '" + given + "': the keys are "
                        + plain.stream().map(Json::word).collect(Collectors.joining(", ")) + " and label:NAME"));
    }

    /** For a key of that kind. */
    String label() {
        return name.substring(LABEL_PREFIX.length());
    }

    boolean isTime() {
        return kind == Kind.DAY || kind == Kind.WEEK || kind == Kind.MONTH;
    }

    /** The table without which it has no values. */
    Optional<Table<?>> neededTable() {
        return switch (kind) {
            case REPOSITORY, AGENT -> Optional.of(Table.THREADS);
            case OWNER, LABEL -> Optional.of(Table.ORIGINS);
            default -> Optional.empty();
        };
    }
}
