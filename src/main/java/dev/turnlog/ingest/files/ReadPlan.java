package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Generation;
import dev.turnlog.support.Checksum;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * How a rollout is read: the files that it inherits from, then itself.
 *
 * @param awaited the rollout ids whose arrival or growth could change this plan
 */
public record ReadPlan(
        String threadId, Generation generation, List<RolloutFile> inherited, RolloutFile file, List<String> awaited) {
    public long length() throws IOException {
        return generation.ancestry().length() + file.length();
    }

    /** The same plan for the file after it has grown. */
    public ReadPlan grown(RolloutFile longer) {
        return new ReadPlan(threadId, generation, inherited, longer, awaited);
    }

    /** All of its bytes. */
    public InputStream open() {
        return new PlanReader(this, 0);
    }

    /** The checksum of the first bytes, at each of the lengths. */
    public Map<Long, Long> checksums(SortedSet<Long> lengths) throws IOException {
        var checksums = new HashMap<Long, Long>();
        try (var bytes = new PlanReader(this, 0)) {
            var checksum = new Checksum(0);
            byte[] buffer = new byte[64 << 10];
            long value = 0;
            long offset = 0;
            for (long length : lengths) {
                while (offset < length) {
                    int count = (int) Math.min(buffer.length, length - offset);
                    bytes.readFully(buffer, 0, count);
                    value = checksum.add(buffer, 0, count);
                    offset += count;
                }
                checksums.put(length, value);
            }
        }
        return checksums;
    }

    public long checksum(long length) throws IOException {
        return requireNonNull(checksums(new TreeSet<>(Set.of(length))).get(length));
    }
}
