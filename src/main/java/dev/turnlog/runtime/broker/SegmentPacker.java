package dev.turnlog.runtime.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.support.Hashes;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.AbortedTxn;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.FileLogInputStream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.storage.internals.log.LogSegment;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import org.jspecify.annotations.Nullable;

/**
 * Writes a closed segment of the embedded broker again, in large batches. A line that came alone is a batch of its own in each
 * topic, with a transaction's marker, and takes about twice the room that it does among others. Each record keeps its offset and its time.
 */
final class SegmentPacker {
    private static final int BATCH_BYTES = 512 << 10;

    /** Larger batches compress about as well as packed ones. */
    private static final int SMALL_BATCH_BYTES = 16 << 10;

    /** Asking whether to stop lists a folder, which costs more than copying a small batch. */
    private static final int BATCHES_BETWEEN_LOOKS = 100;

    private static final Compression ZSTD = Compression.zstd().level(3).build();

    private final UnifiedLog log;
    private final LogSegment old;
    private final AbortedBatches aborted = new AbortedBatches();
    private final BooleanSupplier stop;
    private @Nullable MemoryRecordsBuilder open;
    private int openEpoch;
    private long lastOffset;

    /** The segment must end before the log's first open transaction, and the cleaner must be paused. */
    SegmentPacker(UnifiedLog log, LogSegment old, BooleanSupplier stop) {
        this.log = log;
        this.old = old;
        this.stop = stop;
        aborted.add(log.collectAbortedTransactions(old.baseOffset(), log.logEndOffset()));
    }

    /** Whether a quarter of it is in small batches as their producers sent them. */
    static boolean isLoose(LogSegment segment) {
        long small = 0;
        for (RecordBatch batch : segment.log().batches()) {
            small += batch.hasProducerId() && batch.sizeInBytes() < SMALL_BATCH_BYTES ? batch.sizeInBytes() : 0;
        }
        return small > Math.max(SMALL_BATCH_BYTES, segment.size() / 4);
    }

    /** Returns false if it was told to stop. The swap is the log cleaner's own, which survives a kill at any point. */
    boolean pack() throws IOException {
        LogSegment packed = UnifiedLog.createNewCleanedSegment(log.dir(), log.config(), old.baseOffset());
        boolean isReady = false;
        try {
            if (!copyTo(packed)) {
                return false;
            }
            for (AbortedTxn transaction : old.txnIndex().allAbortedTxns()) {
                packed.txnIndex().append(transaction);
            }
            packed.onBecomeInactiveSegment();
            packed.flush();
            packed.setLastModified(old.lastModified());
            if (!Arrays.equals(digestOf(old), digestOf(packed))) {
                throw new IOException("a packed segment of " + log.topicPartition() + " differs, and is not used");
            }
            isReady = !stop.getAsBoolean();
        } finally {
            if (!isReady) {
                packed.close();
                packed.deleteIfExists();
            }
        }
        if (isReady) {
            log.replaceSegments(List.of(packed), List.of(old));
        }
        return isReady;
    }

    private boolean copyTo(LogSegment packed) throws IOException {
        var producersWithMarker = new HashSet<Long>();
        long end = old.readNextOffset();
        int looked = 0;
        for (FileLogInputStream.FileChannelRecordBatch batch : old.log().batches()) {
            if (looked++ % BATCHES_BETWEEN_LOOKS == 0 && stop.getAsBoolean()) {
                return false;
            }
            // A producer's first marker may end a transaction of the segment before. A reader finds the segment's end
            // by its last batch.
            boolean stays = (batch.isControlBatch() && producersWithMarker.add(batch.producerId()))
                    || batch.nextOffset() == end
                    || aborted.has(batch)
                    || !batch.hasProducerId();
            if (stays) {
                flush(packed);
                ByteBuffer bytes = ByteBuffer.allocate(batch.sizeInBytes());
                batch.writeTo(bytes);
                packed.append(batch.lastOffset(), MemoryRecords.readableRecords(bytes.flip()));
            } else if (!batch.isControlBatch()) {
                add(batch, packed);
            }
        }
        return true;
    }

    private void add(RecordBatch batch, LogSegment packed) throws IOException {
        batch.ensureValid();
        if (open != null
                && (open.uncompressedBytesWritten() > BATCH_BYTES || openEpoch != batch.partitionLeaderEpoch())) {
            flush(packed);
        }
        for (Record record : batch) {
            if (open == null) {
                openEpoch = batch.partitionLeaderEpoch();
                open = MemoryRecords.builder(
                        ByteBuffer.allocate(BATCH_BYTES),
                        RecordBatch.CURRENT_MAGIC_VALUE,
                        ZSTD,
                        TimestampType.CREATE_TIME,
                        record.offset(),
                        RecordBatch.NO_TIMESTAMP,
                        openEpoch);
            }
            open.appendWithOffset(record.offset(), record);
            lastOffset = record.offset();
        }
    }

    private void flush(LogSegment packed) throws IOException {
        if (open != null) {
            packed.append(lastOffset, open.build());
            open = null;
        }
    }

    /** Of all that a reader of committed records gets. */
    private byte[] digestOf(LogSegment segment) {
        MessageDigest digest = Hashes.sha256();
        for (RecordBatch batch : segment.log().batches()) {
            if (!batch.isControlBatch() && !aborted.has(batch)) {
                for (Record record : batch) {
                    digest.update((record.offset() + " " + record.timestamp() + " " + record.valueSize()
                                    + Arrays.toString(record.headers()))
                            .getBytes(UTF_8));
                    Stream.of(record.key(), record.value())
                            .filter(Objects::nonNull)
                            .forEach(digest::update);
                }
            }
        }
        return digest.digest();
    }
}
