package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Generation;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.Checksum;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;

/**
 * Says which bytes make up a rollout: the parts of other files that it inherits, followed by its own file.
 *
 * @param awaited the ids of the rollouts whose arrival or growth could change this plan
 * @param compared the ids of the files that it was held against
 * @param masker the rules by which all of its bytes are masked as they are read
 */
public record ReadPlan(
        String threadId,
        Generation generation,
        List<TranscriptFile> inherited,
        TranscriptFile file,
        List<String> awaited,
        List<String> compared,
        Masker masker,
        boolean hasPrivatePlaces) {
    /** A last line that is still being written is left out, if a secret in it could be cut in two, or it may yet name a private place. */
    public long length() throws IOException {
        boolean mayBeTorn = (masker.isOn() || hasPrivatePlaces) && !file.isCompressed();
        return generation.ancestry().length()
                + (mayBeTorn ? WholeLines.length(file.found().path(), file.length()) : file.length());
    }

    /** A range of this plan's bytes, as a host sends it for one of its generations. */
    public RolloutRange range(
            Generation copy, String host, long offset, long checksumBefore, ByteBuffer bytes, boolean atEnd) {
        String agent = requireNonNull(file.found().root().format()).agent();
        return new RolloutRange(threadId, copy, offset, checksumBefore, bytes, atEnd, file.state(host), 0, agent);
    }

    /** The same bytes as they are in their files. */
    public ReadPlan unmasked() {
        return new ReadPlan(threadId, generation, inherited, file, awaited, compared, Masker.NONE, hasPrivatePlaces);
    }

    /** Returns the same plan for the file after it has grown. */
    public ReadPlan grown(TranscriptFile longer) {
        return new ReadPlan(threadId, generation, inherited, longer, awaited, compared, masker, hasPrivatePlaces);
    }

    /** Opens a stream of all the plan's bytes, including the inherited ones. */
    public InputStream open() {
        return new PlanReader(this, 0, Masker.Listener.NONE);
    }

    /** For each given length, computes the checksum of that many leading bytes, all in one pass. */
    public Map<Long, Long> checksums(SortedSet<Long> lengths) throws IOException {
        var checksums = new HashMap<Long, Long>();
        try (var bytes = new PlanReader(this, 0, Masker.Listener.NONE)) {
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

    public boolean inheritsAny(Set<String> rolloutIds) {
        return generation.ancestry().segments().stream().anyMatch(segment -> rolloutIds.contains(segment.rolloutId()));
    }
}
