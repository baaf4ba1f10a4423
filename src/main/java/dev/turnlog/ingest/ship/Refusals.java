package dev.turnlog.ingest.ship;

import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.ShipperMemory;
import dev.turnlog.support.Hashes;
import dev.turnlog.transcript.SourceFile;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The files that this shipper has refused whole, so that a letter can be withdrawn once its file is readable. A shipper may
 * not read the dead letters, so their keys travel with its heartbeats, where its next process finds them.
 */
final class Refusals {

    private static final long SAVE_INTERVAL = Duration.ofSeconds(1).toNanos();

    /** By the part of a letter's key that stands for its host and path. */
    private final Map<String, Refusal> byFile = new LinkedHashMap<>();

    /** The inputs that could not be read at the last try, with the cause. */
    private final SortedMap<Path, String> unreadable = new TreeMap<>();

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

    /** Returns whether that is news. */
    boolean addUnreadable(Path path, String cause) {
        boolean isNew = !cause.equals(unreadable.put(path, cause));
        changed |= isNew;
        return isNew;
    }

    void forgetUnreadable(Path path) {
        changed |= unreadable.remove(path) != null;
    }

    boolean isUnreadable(Path path) {
        return unreadable.containsKey(path);
    }

    List<HostRecord.Unreadable> unreadable() {
        return unreadable.entrySet().stream()
                .map(each -> new HostRecord.Unreadable(each.getKey().toString(), each.getValue()))
                .toList();
    }

    Optional<Refusal> remove(String host, SourceFile file) {
        forgetUnreadable(file.path());
        Refusal before = byFile.isEmpty() ? null : byFile.remove(Hashes.uuid(host, file.shownPath()));
        changed |= before != null;
        return Optional.ofNullable(before);
    }

    boolean mustBeSaved() {
        return changed && System.nanoTime() - savedAt >= SAVE_INTERVAL;
    }

    /** For the next heartbeat. */
    List<String> save() {
        changed = false;
        savedAt = System.nanoTime();
        return byFile.values().stream()
                .skip(Math.max(0, byFile.size() - ShipperMemory.MOST))
                .map(Refusal::key)
                .toList();
    }

    void restore(List<String> keys) {
        Pattern ofWholeFile = Pattern.compile("[^/]+/([^/]+)/0");
        keys.stream()
                .map(ofWholeFile::matcher)
                .filter(Matcher::matches)
                .forEach(key -> byFile.put(key.group(1), new Refusal(key.group(), "")));
    }
}
