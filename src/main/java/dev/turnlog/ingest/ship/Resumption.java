package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.records.FileState;
import dev.turnlog.records.Generation;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides where to resume a file, by comparing its checksums with those of each known
 * {@link dev.turnlog.records.Generation}. If the file continues none of them, it starts a new one. A host appends only
 * to generations that it owns, so two hosts whose copies diverge never write into the same one.
 */
final class Resumption {
    private final String host;
    private final Catalog catalog;
    private final Receipts receipts;
    private final Masking masking;

    /** The rollouts of which this process has begun a second copy. */
    private final Set<String> rewritten = new HashSet<>();

    private final Set<String> news = new HashSet<>();

    Resumption(String host, Catalog catalog, Receipts receipts, Masking masking) {
        this.masking = masking;
        this.host = host;
        this.catalog = catalog;
        this.receipts = receipts;
    }

    /**
     * What to do with a file.
     *
     * @param progress the generation to continue, or null if the file is only the start of a longer copy on this host
     * @param send whether there are bytes to send, or a new path or file state to report
     */
    record Decision(@Nullable SendProgress progress, boolean send) {}

    /** Unless the file is distrusted, the same size and time as in a receipt show that it is unchanged. */
    Decision decide(ReadPlan plan, boolean distrusted) throws IOException {
        Reading reading = readingOf(plan);
        List<SendProgress> copies = receipts.of(plan.threadId()).stream()
                .filter(copy -> reading.has(copy.generation))
                .toList();
        FileState state = plan.file().state(host);
        for (SendProgress copy : copies) {
            if (!distrusted
                    && !plan.inheritsAny(rewritten)
                    && copy.atEnd
                    && copy.files.contains(state)
                    && (plan.file().isCompressed() || copy.offset == plan.length())) {
                return new Decision(copy, false);
            }
        }
        long length = plan.length();
        var offsets = new TreeSet<Long>();
        copies.stream().filter(copy -> copy.offset <= length).forEach(copy -> offsets.add(copy.offset));
        Map<Long, Long> checksums = plan.checksums(offsets);
        // Only a copy of its own can take the place of one that this host has sent.
        boolean hasOwnCopy =
                copies.stream().anyMatch(copy -> copy.generation.owner().equals(host));
        SendProgress continued = copies.stream()
                .filter(copy -> Objects.equals(checksums.get(copy.offset), copy.checksum))
                .filter(copy -> (copy.offset == length && !hasOwnCopy)
                        || copy.generation.owner().equals(host))
                .filter(copy -> !distrusted || copies.stream().noneMatch(other -> replaced(other, copy, state)))
                .max(Comparator.comparing((SendProgress copy) -> copy.generation, Generation.ORDER)
                        .thenComparingLong(copy -> copy.offset))
                .orElse(null);
        if (continued != null) {
            return new Decision(
                    continued,
                    continued.offset < length
                            || !continued.atEnd
                            || plan.file().found().root().packedAs() != null
                            || !isReported(continued, state));
        }
        if (isStartOfLongerCopy(plan)) {
            return new Decision(null, false);
        }
        String copy = Generation.copyId(
                plan.file().found().root().path().toString(),
                reading.correction(),
                copies.size(),
                hasOwnCopy && !masking.isUnsettled());
        if (hasOwnCopy) {
            rewritten.add(plan.generation().rolloutId());
            news.add(plan.generation().rolloutId());
        }
        return new Decision(receipts.of(plan.threadId(), plan.generation().asCopy(host, copy)), true);
    }

    /** What is known of where a file's lines come from: as it was found now, and as this host's generations have it if that still stands. */
    private record Reading(String host, Generation found, Generation standing, int correction) {
        boolean has(Generation copy) {
            boolean isAsFound = Generation.ORDER.compare(copy, found) == 0;
            return copy.owner().equals(host)
                    ? copy.correction() == correction && (isAsFound || Generation.ORDER.compare(copy, standing) == 0)
                    : isAsFound && correction == 0;
        }
    }

    /** A finding that ranks lower than the last one corrects it only if the parent that it named was compared again. Otherwise that file has been deleted, which changes nothing. */
    private Reading readingOf(ReadPlan plan) {
        Generation found = plan.generation();
        Generation last = receipts.of(plan.threadId()).stream()
                .map(copy -> copy.generation)
                .filter(copy -> copy.owner().equals(host) && copy.hasBytesOf(found))
                .max(Comparator.comparingInt(Generation::correction).thenComparing(Generation.ORDER))
                .orElse(found);
        int rank = Generation.ORDER.compare(found, last);
        boolean corrects =
                last.ancestry().namedParent().filter(plan.compared()::contains).isPresent()
                        && rank <= 0
                        && !found.ancestry().equals(last.ancestry());
        return new Reading(host, found, rank > 0 || corrects ? found : last, last.correction() + (corrects ? 1 : 0));
    }

    /** Whether a later copy of this very file has taken an earlier one's place. Going on with that one would not win it back. */
    private boolean replaced(SendProgress later, SendProgress earlier, FileState state) {
        return later.generation.owner().equals(host)
                && later.generation.copyNumber() > earlier.generation.copyNumber()
                && later.files.stream().anyMatch(file -> file.sighting().equals(state.sighting()));
    }

    /**
     * Whether this host has already reported an equal copy that still exists at another path. If so that path stays, so
     * that the two copies do not keep replacing each other.
     */
    private boolean isReported(SendProgress progress, FileState state) {
        return progress.files.stream()
                .map(FileState::sighting)
                .anyMatch(seen -> seen.host().equals(host)
                        && !seen.path().equals(state.sighting().path())
                        && Files.exists(Path.of(seen.path())));
    }

    private boolean isStartOfLongerCopy(ReadPlan plan) {
        for (TranscriptFile other : catalog.copies(plan.file().name().fileId())) {
            try {
                if (other.length() > plan.file().length()
                        && !catalog.hasPlainForm(other)
                        && plan.grown(other).checksum(plan.length()) == plan.checksum(plan.length())) {
                    return true;
                }
            } catch (IOException unusable) {
                // An unreadable copy cannot stand in for this file.
            }
        }
        return false;
    }

    /** The rollouts that were found rewritten since the last call. */
    Set<String> takeRewritten() {
        Set<String> taken = Set.copyOf(news);
        news.clear();
        return taken;
    }
}
