package dev.turnlog.client;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.FinishedTurn;
import dev.turnlog.model.Table;
import dev.turnlog.records.TextHeader;
import dev.turnlog.records.Topic;
import dev.turnlog.records.json.RowCodec;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/**
 * Hands over each turn when it first ends. A new consumer group starts from now, and one that has run before goes on where
 * it stopped. Turns that had ended before their set had tables are left out. One Java thread must do the polling.
 */
public final class FinishedTurns implements AutoCloseable {
    private final KafkaConsumer<String, byte[]> consumer;

    FinishedTurns(Cluster cluster, Topic topic, String groupId) {
        // One record a poll lets each be committed on its own, and gives the action minutes to run.
        consumer = cluster.consumer(
                Map.of(ConsumerConfig.GROUP_ID_CONFIG, groupId, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1));
        try {
            fixStart(cluster.partitions(topic));
            consumer.subscribe(List.of(cluster.name(topic)));
        } catch (RuntimeException e) {
            consumer.close();
            throw e;
        }
    }

    /** Commits "now" for a new group. Otherwise a turn that ends while it joins, or before its second run, would be missed. */
    private void fixStart(List<TopicPartition> partitions) {
        Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(Set.copyOf(partitions));
        var starts = new HashMap<TopicPartition, OffsetAndMetadata>();
        consumer.endOffsets(partitions.stream()
                        .filter(partition -> committed.get(partition) == null)
                        .toList())
                .forEach((partition, end) -> starts.put(partition, new OffsetAndMetadata(end)));
        try {
            consumer.commitSync(starts);
        } catch (CommitFailedException hasMembers) {
            // Another member has just done the same, and has joined.
        }
    }

    /**
     * Waits up to the given time for a turn, passes it to the action, and commits. A turn comes again only if the action
     * throws, or if the program dies or loses its partition before that commit.
     */
    public void poll(Duration wait, Consumer<FinishedTurn> action) {
        for (ConsumerRecord<String, byte[]> record : consumer.poll(wait)) {
            if (record.value() == null || record.headers().lastHeader(TextHeader.REBUILT.name()) != null) {
                continue;
            }
            var partition = new TopicPartition(record.topic(), record.partition());
            // While the action runs the consumer stands before the record, in case it throws.
            consumer.seek(partition, record.offset());
            action.accept(RowCodec.decode(record.value(), Table.FINISHED_TURNS));
            consumer.seek(partition, record.offset() + 1);
            try {
                consumer.commitSync(Map.of(partition, new OffsetAndMetadata(record.offset() + 1)));
            } catch (CommitFailedException | RebalanceInProgressException moved) {
                // The partition's next owner delivers this turn again.
            }
        }
    }

    @Override
    public void close() {
        consumer.close();
    }
}
