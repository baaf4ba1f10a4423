package dev.turnlog.ingest.ship;

import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.ingest.files.RolloutCatalog;
import dev.turnlog.ingest.files.RolloutFile;
import dev.turnlog.records.FileState;
import dev.turnlog.support.Hashes;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * Decides which generation a file continues, by its bytes alone. A host adds only to its own generations, so that two
 * hosts whose copies diverge never write into one.
 */
final class Resumption {
    private final String host;
    private final RolloutCatalog catalog;
    private final Receipts receipts;

    Resumption(String host, RolloutCatalog catalog, Receipts receipts) {
        this.host = host;
        this.catalog = catalog;
        this.receipts = receipts;
    }

    /**
     * Where a file stands.
     *
     * @param progress null if a longer copy on this host holds all of it
     * @param send whether there are bytes to send, or a new place to report
     */
    record Decision(@Nullable SendProgress progress, boolean send) {}

    Decision decide(ReadPlan plan) throws IOException {
        List<SendProgress> copies = receipts.copies(plan);
        FileState state = plan.file().state(host);
        for (SendProgress copy : copies) {
            if (copy.atEnd
                    && copy.files.contains(state)
                    && (plan.file().isCompressed() || copy.offset == plan.length())) {
                return new Decision(copy, false);
            }
        }
        long length = plan.length();
        var offsets = new TreeSet<Long>();
        copies.stream().filter(copy -> copy.offset <= length).forEach(copy -> offsets.add(copy.offset));
        Map<Long, Long> checksums = plan.checksums(offsets);
        SendProgress continued = copies.stream()
                .filter(copy -> Objects.equals(checksums.get(copy.offset), copy.checksum))
                .filter(copy -> copy.offset == length || copy.generation.owner().equals(host))
                .max(Comparator.comparingLong(copy -> copy.offset))
                .orElse(null);
        if (continued != null) {
            return new Decision(
                    continued, continued.offset < length || !continued.atEnd || !isReported(continued, state));
        }
        if (isStartOfLongerCopy(plan)) {
            return new Decision(null, false);
        }
        String copy = Hashes.uuid(plan.file().found().root().toString(), Integer.toString(copies.size()))
                .substring(0, 8);
        return new Decision(receipts.of(plan.threadId(), plan.generation().asCopy(host, copy)), true);
    }

    /** Of two equal copies on one host, the one that was reported first stays the reported one. */
    private boolean isReported(SendProgress progress, FileState state) {
        return progress.files.stream()
                .map(FileState::sighting)
                .anyMatch(seen -> seen.host().equals(host)
                        && !seen.path().equals(state.sighting().path())
                        && Files.exists(Path.of(seen.path())));
    }

    private boolean isStartOfLongerCopy(ReadPlan plan) {
        for (RolloutFile other : catalog.copies(RolloutCatalog.idOf(plan.file().name()))) {
            try {
                if (other.length() > plan.file().length()
                        && !catalog.hasPlainForm(other)
                        && plan.grown(other).checksum(plan.length()) == plan.checksum(plan.length())) {
                    return true;
                }
            } catch (IOException unusable) {
                // Then it holds nothing of this one.
            }
        }
        return false;
    }
}
