package dev.turnlog.ingest.ship;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.RangeCutter;
import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Extent;
import dev.turnlog.records.Input;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The shipping state of one rollout file: how it is read, how far it has been sent, and whether it is queued. */
final class FollowedRollout implements Closeable {
    private static final int TAIL_BYTES = 256;

    TranscriptFile file;

    /**
     * Whether the file is in the backlog. The backlog is sorted by {@link #urgency}, so that must not change while the
     * file is in it.
     */
    boolean queued;

    long urgency;

    private @Nullable ReadPlan plan;
    private @Nullable SendProgress progress;
    private @Nullable RangeCutter cutter;
    /** The lines that were appended, if they are all that is to be sent and have been read already. */
    private @Nullable RolloutRange appended;

    private long offset;
    private long checksum;

    /** A checksum of the last bytes that were sent. If they change, the file was replaced and not appended to. */
    private long tail;

    /** The size of the file when it was last sent to its end. */
    private long sentSize = -1;

    /** Whether lines were appended since all of its bytes were last compared with what was sent. */
    boolean unchecked;

    /** For {@link RewriteChecks}, in nanoseconds: how long its last check was put off, and until when. */
    long checkDelay;

    long checkDueAt;

    /** Whether its bytes have been found to differ from what was sent, which they do if it has a secret. */
    boolean mayHaveMasks;

    /** Whether its bytes are known to differ from what was sent, whatever its size and time say. */
    boolean distrusted;

    FollowedRollout(TranscriptFile file) {
        this.file = file;
    }

    @Nullable
    ReadPlan plan() {
        return plan;
    }

    /** How many bytes have been sent. */
    long offset() {
        return offset;
    }

    long checksum() {
        return checksum;
    }

    /** Whether its new lines should wait until the processors have taken its last ones. */
    boolean isHeldBy(BacklogThrottle throttle) {
        return progress != null && throttle.holdsLines(progress);
    }

    /** Says that no more will come. It is empty for a file that was not shipped. */
    Optional<Closure> closure() {
        return plan == null || progress == null
                ? Optional.empty()
                : Optional.of(new Closure(plan.threadId(), Extent.FileLength.of(plan.generation(), offset)));
    }

    boolean isCutting() {
        return cutter != null;
    }

    /** Returns how many bytes the file has gained since it was last sent to its end, or -1 if it never was. */
    long growth() {
        return sentSize < 0 ? -1 : file.found().size() - sentSize;
    }

    long sentSize() {
        return sentSize;
    }

    /** Forgets how far the file was sent, so that the next {@link #open} works that out again from the receipts. */
    void reset() throws IOException {
        close();
        plan = null;
        progress = null;
    }

    /** Prepares to cut the file's unsent bytes into ranges, and returns whether there is anything to send. */
    boolean open(ShipContext context, Resumption resumption) throws IOException {
        String host = context.host;
        if (cutter != null && isInStep()) {
            return true;
        }
        close();
        byte[] end = plan != null && mayBeAppendedTo(plan, host) && !context.keeps(plan.grown(file), true)
                ? readEnd()
                : null;
        if (plan != null && end != null) {
            appended = wholeLines(plan.grown(file), end, context);
            plan = plan.grown(file);
            unchecked = true;
            if (appended != null) {
                return true;
            }
        } else {
            plan = context.planner.plan(file).orElse(null);
            boolean left = plan == null || context.keeps(plan, false) || isSkipped(plan, context);
            if (!left) {
                context.reportOrigin(requireNonNull(plan).threadId(), file.found());
            }
            Resumption.Decision decision =
                    left ? new Resumption.Decision(null, false) : resumption.decide(requireNonNull(plan), distrusted);
            distrusted = false;
            unchecked = false;
            progress = decision.progress();
            offset = progress == null ? 0 : progress.offset;
            checksum = progress == null ? 0 : progress.checksum;
            if (!decision.send()) {
                finish();
                return false;
            }
        }
        cutter = new RangeCutter(
                requireNonNull(plan), requireNonNull(progress).generation, host, offset, checksum, context.masking);
        return true;
    }

    private static boolean isSkipped(ReadPlan plan, ShipContext context) throws IOException {
        if (!context.isAway(plan.threadId())) {
            return false;
        }
        Extent.FileLength length = Extent.FileLength.of(plan.generation(), plan.length());
        return context.skips(plan.threadId(), extent -> extent.covers(length));
    }

    private boolean isInStep() {
        return progress != null && progress.offset == offset && progress.checksum == checksum;
    }

    private boolean mayBeAppendedTo(ReadPlan known, String host) {
        return isInStep()
                && requireNonNull(progress).generation.owner().equals(host)
                && !file.isCompressed()
                && growth() > 0
                && sentSize == known.file().found().size()
                && !known.awaited().contains(file.name().fileId());
    }

    /** Reads the last bytes that were sent and up to a range of those after them. Returns null if the former have changed. */
    private byte @Nullable [] readEnd() throws IOException {
        int sent = (int) Math.min(TAIL_BYTES, sentSize);
        byte[] end = read(sentSize - sent, sent + (int) Math.min(growth(), Limits.CHUNK_BYTES));
        return end.length >= sent && Hashes.crc32c(Arrays.copyOf(end, sent)) == tail ? end : null;
    }

    /** Most appends are a few whole lines. Their range is made of what has been read, which saves opening the file four more times. */
    private @Nullable RolloutRange wholeLines(ReadPlan grown, byte[] end, ShipContext context) {
        int sent = (int) Math.min(TAIL_BYTES, sentSize);
        if (end.length != sent + growth()
                || offset != grown.generation().ancestry().length() + sentSize
                || sent == 0
                || end[sent - 1] != '\n'
                || end[end.length - 1] != '\n') {
            return null;
        }
        sentSize += growth();
        tail = Hashes.crc32c(Arrays.copyOfRange(end, Math.max(0, end.length - TAIL_BYTES), end.length));
        byte[] lines = grown.masker().mask(Arrays.copyOfRange(end, sent, end.length), context.masking);
        return grown.range(
                requireNonNull(progress).generation, context.host, offset, checksum, ByteBuffer.wrap(lines), true);
    }

    /** Sends the next range, and returns its size. */
    int send(Receipts receipts, Consumer<Input> sink) throws IOException {
        RolloutRange range =
                appended != null ? appended : requireNonNull(cutter).next();
        appended = null;
        sink.accept(range);
        checksum = cutter != null
                ? cutter.checksum()
                : range.checksumIfContinues(offset, checksum).orElseThrow();
        offset = range.end();
        receipts.sent(requireNonNull(progress), range, checksum, !queued);
        if (cutter != null && !cutter.hasNext()) {
            finish();
        }
        return range.bytes().remaining();
    }

    private void finish() throws IOException {
        close();
        sentSize = (plan == null ? file : plan.file()).found().size();
        int sent = (int) Math.min(TAIL_BYTES, sentSize);
        tail = file.isCompressed() ? 0 : Hashes.crc32c(read(sentSize - sent, sent));
    }

    /** Whether more remains to be sent, either because ranges are left or because the file has changed meanwhile. */
    boolean isBehind() {
        return cutter != null || (plan != null && !plan.file().found().equals(file.found()));
    }

    private byte[] read(long from, int count) throws IOException {
        try (InputStream in = SourceFile.open(file.found().path())) {
            in.skipNBytes(from);
            byte[] bytes = new byte[count];
            return Arrays.copyOf(bytes, in.readNBytes(bytes, 0, count));
        }
    }

    @Override
    public void close() throws IOException {
        appended = null;
        if (cutter != null) {
            cutter.close();
            cutter = null;
        }
    }
}
