package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.rules.rollout.Event;
import dev.turnlog.rules.rollout.RolloutName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The rollouts at hand, by the id in their names. */
public final class RolloutCatalog {
    private final Map<String, List<RolloutFile>> byRolloutId = new HashMap<>();

    /** Adds a file, in the place of what was known under its path. */
    public RolloutFile add(SourceFile found) {
        remove(found);
        var file = new RolloutFile(found);
        byRolloutId.computeIfAbsent(idOf(file.name()), id -> new ArrayList<>(1)).add(file);
        return file;
    }

    public void remove(SourceFile found) {
        byRolloutId.computeIfPresent(idOf(RolloutName.of(found.fileName())), (id, files) -> {
            files.removeIf(file -> file.found().path().equals(found.path()));
            return files.isEmpty() ? null : files;
        });
    }

    public List<RolloutFile> copies(String rolloutId) {
        return byRolloutId.getOrDefault(rolloutId, List.of());
    }

    /** While Codex compresses or restores a file both forms exist, and the compressed one may be half written. */
    public boolean hasPlainForm(RolloutFile file) {
        Path plain = file.found().path().resolveSibling(file.name().plainName());
        return file.isCompressed()
                && copies(idOf(file.name())).stream()
                        .anyMatch(other -> other.found().path().equals(plain));
    }

    /** The copy that counts: a migrated one before its original, then the longer. */
    Optional<RolloutFile> best(String rolloutId) {
        RolloutFile best = null;
        long bestRank = -1;
        for (RolloutFile file : copies(rolloutId)) {
            try {
                Optional<Event.Header> header = file.header();
                long rank =
                        header.isEmpty() ? -1 : file.length() + (header.get().paginated() ? Long.MAX_VALUE / 2 : 0);
                if (rank > bestRank) {
                    best = file;
                    bestRank = rank;
                }
            } catch (IOException unusable) {
                // It is reported when its own turn comes.
            }
        }
        return Optional.ofNullable(best);
    }

    public static String idOf(RolloutName name) {
        return requireNonNullElse(name.revertId(), requireNonNullElse(name.threadId(), name.plainName()));
    }
}
