package dev.turnlog.ingest.ship;

import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Label;
import dev.turnlog.support.Hashes;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The files that this shipper has refused whole, so that a letter can be withdrawn once its file is readable. A shipper may
 * not read the dead letters, so their keys travel with its heartbeats, where its next process finds them.
 */
final class Refusals {
    private static final int SAVED = 1000;
    private static final long SAVE_INTERVAL = Duration.ofSeconds(1).toNanos();

    /** By the part of a letter's key that stands for its host and path. */
    private final Map<String, Refusal> byFile = new LinkedHashMap<>();

    private boolean changed;
    private long savedAt = System.nanoTime() - SAVE_INTERVAL;

    /** The cause is empty for the letter of an earlier process. */
    record Refusal(String key, String cause) {}

    /** Returns what the file was refused for before, if it was. */
    Optional<Refusal> add(DeadLetter letter) {
        Refusal before =
                byFile.put(Hashes.uuid(letter.host(), letter.path()), new Refusal(letter.key(), letter.cause()));
        changed |= before == null || !before.key().equals(letter.key());
        return Optional.ofNullable(before);
    }

    Optional<Refusal> remove(String host, Path path) {
        Refusal before = byFile.isEmpty() ? null : byFile.remove(Hashes.uuid(host, path.toString()));
        changed |= before != null;
        return Optional.ofNullable(before);
    }

    boolean mustBeSaved() {
        return changed && System.nanoTime() - savedAt >= SAVE_INTERVAL;
    }

    /** The header for the next heartbeat. */
    Label label() {
        changed = false;
        savedAt = System.nanoTime();
        return new Label(
                Label.REFUSED,
                byFile.values().stream()
                        .skip(Math.max(0, byFile.size() - SAVED))
                        .map(Refusal::key)
                        .collect(Collectors.joining(" ")));
    }

    void restore(String label) {
        Pattern.compile("[^ /]+/([^ /]+)/0")
                .matcher(label)
                .results()
                .forEach(key -> byFile.put(key.group(1), new Refusal(key.group(), "")));
    }
}
