package dev.turnlog.runtime.broker;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.record.internal.FileRecords;
import org.apache.kafka.common.record.internal.RecordBatch;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.common.utils.internals.BufferSupplier;
import org.apache.kafka.storage.internals.log.LogFileUtils;
import org.apache.kafka.storage.internals.log.ProducerStateManager;
import org.apache.kafka.storage.internals.log.TransactionIndex;

/** One partition's files, as a broker left them when it stopped in good order. They stay readable if one starts again. */
final class StoppedLog implements Closeable {
    private final TopicPartition partition;
    private final List<FileRecords> segments = new ArrayList<>();

    private final AbortedBatches aborted = new AbortedBatches();

    StoppedLog(TopicPartition partition) {
        this.partition = partition;
    }

    /** Returns false if only a broker can say what is committed, since a transaction or a compaction was under way. */
    boolean open(Path folder) throws IOException {
        Path producers = null;
        for (Path file : filesIn(folder)) {
            String name = file.getFileName().toString();
            if (name.endsWith(LogFileUtils.LOG_FILE_SUFFIX)) {
                segments.add(FileRecords.open(file.toFile(), false));
            } else if (name.endsWith(LogFileUtils.TXN_INDEX_FILE_SUFFIX)) {
                noteAborted(file);
            } else if (name.endsWith(LogFileUtils.PRODUCER_SNAPSHOT_FILE_SUFFIX)) {
                producers = file;
            } else if (name.endsWith(LogFileUtils.SWAP_FILE_SUFFIX)) {
                return false;
            }
        }
        if (segments.isEmpty()) {
            return false;
        }
        return producers == null
                ? segments.stream().allMatch(segment -> segment.sizeInBytes() == 0)
                : ProducerStateManager.readSnapshot(producers.toFile()).stream()
                        .allMatch(producer -> producer.currentTxnFirstOffset().isEmpty());
    }

    /** The offset after the last whole batch of a log whose broker may have been killed. */
    static long endOffset(Path folder) throws IOException {
        Path last = filesIn(folder).stream()
                .filter(file -> file.toString().endsWith(LogFileUtils.LOG_FILE_SUFFIX))
                .reduce((earlier, later) -> later)
                .orElse(null);
        if (last == null) {
            return 0;
        }
        long end = LogFileUtils.offsetFromFile(last.toFile());
        try (FileRecords segment = FileRecords.open(last.toFile(), false)) {
            for (RecordBatch batch : segment.batches()) {
                end = batch.nextOffset();
            }
        } catch (KafkaException torn) {
            // The broker cuts the log here.
        }
        return end;
    }

    /** Their names are offsets of one width, so this is the order of the log. */
    private static List<Path> filesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private void noteAborted(Path file) throws IOException {
        try (var index = new TransactionIndex(LogFileUtils.offsetFromFile(file.toFile()), file.toFile())) {
            aborted.add(index.allAbortedTxns());
        }
    }

    /** It changes with every record that is added. */
    String end() {
        FileRecords last = segments.get(segments.size() - 1);
        return partition + " " + last.file().getName() + " " + last.sizeInBytes();
    }

    void forEachCommitted(Consumer<ConsumerRecord<String, byte[]>> visitor) {
        try (BufferSupplier buffers = BufferSupplier.create()) {
            for (FileRecords segment : segments) {
                for (RecordBatch batch : segment.batches()) {
                    if (!batch.isControlBatch() && !aborted.has(batch)) {
                        visit(batch, buffers, visitor);
                    }
                }
            }
        }
    }

    private void visit(RecordBatch batch, BufferSupplier buffers, Consumer<ConsumerRecord<String, byte[]>> visitor) {
        batch.ensureValid();
        try (var records = batch.streamingIterator(buffers)) {
            records.forEachRemaining(record -> visitor.accept(new ConsumerRecord<>(
                    partition.topic(),
                    partition.partition(),
                    record.offset(),
                    record.hasKey() ? Utils.utf8(record.key()) : null,
                    Utils.toNullableArray(record.value()))));
        }
    }

    @Override
    public void close() {
        segments.forEach(segment -> Utils.closeQuietly(segment, "a segment"));
    }
}
