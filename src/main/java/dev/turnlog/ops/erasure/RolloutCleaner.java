package dev.turnlog.ops.erasure;

import static java.util.Objects.requireNonNull;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TextHeaders;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.ops.FirstSightings;
import dev.turnlog.records.Control;
import dev.turnlog.records.Input;
import dev.turnlog.records.Keys;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Removes records from one partition of the rollouts' topic. That is keyed by thread and cannot be compacted, so this works as a
 * copying collector does: it appends again all that must survive, and then deletes the log up to there. The topology minds
 * neither the duplicates nor the order, so a kill at any point loses nothing.
 */
record RolloutCleaner(
        Cluster cluster,
        TopicPartition partition,
        RecordSender sender,
        DoomedRecords doom,
        Disks disks,
        Course course) {

    /** How often it begins a new segment, if a shipper of the first release keeps sending an erased thread. */
    private static final int ROLLS = 3;

    /** What the cleaner needs of the erasure around it. Each call throws if that must not go on. */
    interface Course {
        /** Waits until the processors have taken the records before an offset. */
        void reach(TopicPartition partition, long offset) throws InterruptedException;

        void copied(long done, long total);

        /** Comes just before records are deleted. */
        void confirm();
    }

    /** What a reading of the partition has found. */
    private final class Findings {
        final WriterEpochs epochs = new WriterEpochs();

        @Nullable
        ConsumerRecord<String, byte[]> lastDoomed;

        void add(ConsumerRecord<String, byte[]> record) {
            Input input = Codec.decodeIfSound(record.value(), Input.class);
            if (doom.takes(Topic.ROLLOUT_EVENTS, record)) {
                lastDoomed = input == null || input.hasText() ? record : lastDoomed;
            } else if (input instanceof RolloutRange range) {
                epochs.accept(range);
            }
        }
    }

    /** Returns the offset before which no doomed text is left. The processors have reached it. */
    long clean() throws IOException, InterruptedException {
        // To skip silently to a later start would lose what lies between.
        try (KafkaConsumer<String, byte[]> consumer = cluster.consumer(
                Map.of(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none", ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 5))) {
            consumer.assign(List.of(partition));
            long start =
                    requireNonNull(consumer.beginningOffsets(List.of(partition)).get(partition));
            OptionalLong cut;
            do {
                cut = attempt(consumer, start);
            } while (cut.isEmpty());
            return cut.getAsLong();
        }
    }

    /** It is empty if a writer was taken over from meanwhile. The next attempt then has that before its cut. */
    private OptionalLong attempt(KafkaConsumer<String, byte[]> consumer, long start)
            throws IOException, InterruptedException {
        var found = new Findings();
        long cut = end(consumer);
        readOriginals(consumer, start, start, cut, found::add);
        if (found.lastDoomed == null) {
            course.reach(partition, cut);
            return OptionalLong.of(cut);
        }
        // A broker deletes only whole segments, so one must begin between the last doomed record and the cut.
        for (int roll = 0; roll < ROLLS && found.lastDoomed != null; roll++) {
            ConsumerRecord<String, byte[]> last = found.lastDoomed;
            found.lastDoomed = null;
            disks.beginSegment(partition, last.timestamp(), () -> appendNothing(last));
            long read = cut;
            cut = end(consumer);
            readOriginals(consumer, start, read, cut, found::add);
        }

        announceCopies(cut);
        copy(consumer, start, cut, found.epochs);
        var upset = new AtomicBoolean();
        if (!found.epochs.isEmpty()) {
            readOriginals(
                    consumer,
                    start,
                    cut,
                    end(consumer),
                    record -> upset.compareAndSet(
                            false,
                            Codec.decodeIfSound(record.value(), Input.class) instanceof RolloutRange range
                                    && found.epochs.isUpsetBy(range)));
        }
        if (upset.get()) {
            return OptionalLong.empty();
        }
        disks.secure(partition);
        course.confirm();
        Cluster.await(cluster.admin()
                .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(cut)))
                .all());
        // This frees the old segments, whose room the next partition needs.
        disks.secure(partition);
        return OptionalLong.of(cut);
    }

    /** An empty title of an erased thread is a record that every consumer can decode, and that says nothing. */
    private void appendNothing(ConsumerRecord<String, byte[]> doomed) {
        Optional<String> threadId = doom.threadOf(doomed);
        sender.postTo(
                partition,
                threadId.orElse(""),
                threadId.map(id -> Codec.encode(new Title(id, "", 0, null, ""))).orElse(null));
        sender.flush();
    }

    /** Lets the processors pass over the copies, so that those cost little and change no other thread. */
    private void announceCopies(long cut) throws InterruptedException {
        course.reach(partition, cut);
        long offset = sender.postAndWait(
                Topic.CONTROL, Keys.ofPartition(partition.partition(), "input-seen"), new Control.InputSeen(cut));
        course.reach(new TopicPartition(cluster.name(Topic.CONTROL), partition.partition()), offset + 1);
    }

    private void copy(KafkaConsumer<String, byte[]> consumer, long start, long cut, WriterEpochs atCut) {
        var soFar = new WriterEpochs();
        var sightings = new FirstSightings();
        readOriginals(consumer, start, start, cut, record -> {
            course.copied(record.offset() - start, cut - start);
            if (doom.takes(Topic.ROLLOUT_EVENTS, record)) {
                return;
            }
            byte[] value = record.value();
            Input input = Codec.decodeIfSound(value, Input.class);
            var copyOf = new TextHeader(TextHeader.COPY_OF, Long.toString(record.offset()));
            sightings
                    .before(input, record.timestamp())
                    .ifPresent(first -> sender.postTo(partition, record.key(), Codec.encode(first), copyOf));
            if (!atCut.isEmpty() && input instanceof RolloutRange range) {
                if (!soFar.accept(range)) {
                    // The topology has counted it as fenced.
                    return;
                }
                value = Codec.encode(atCut.renewed(range));
            }
            sender.postTo(partition, record.key(), value, copyOf);
        });
        sender.flush();
    }

    /** Leaves out the copies whose originals are still in the log, as after a kill, so that no attempt doubles them. */
    private void readOriginals(
            KafkaConsumer<String, byte[]> consumer,
            long start,
            long from,
            long to,
            Consumer<ConsumerRecord<String, byte[]>> visitor) {
        consumer.seek(partition, from);
        TopicScan.upTo(consumer, Map.of(partition, to), record -> {
            if (record.offset() < to && record.value() != null && TextHeaders.copyOf(record.headers()) < start) {
                visitor.accept(record);
            }
        });
    }

    private long end(KafkaConsumer<String, byte[]> consumer) {
        return requireNonNull(consumer.endOffsets(List.of(partition)).get(partition));
    }
}
