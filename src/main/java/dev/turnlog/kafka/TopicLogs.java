package dev.turnlog.kafka;

import dev.turnlog.records.Topic;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/** The committed records of a set's topics, from a broker or from the files of one that has stopped. */
public interface TopicLogs {
    /** Those of the topics that exist and may be read. */
    Set<Topic> readableAmong(List<Topic> topics);

    List<TopicPartition> partitions(Topic topic);

    TopicPartition partition(Topic topic, String threadId);

    Reading beginReading();

    /** Whether no record can be added, so that topics may be read in any order, and by several Java threads at once. */
    default boolean isAtRest() {
        return false;
    }

    /** Each partition's records come in order. */
    interface Reading extends AutoCloseable {
        /** Visits the records of these partitions, from their start to where they end now. */
        void toEnd(List<TopicPartition> partitions, Consumer<ConsumerRecord<String, byte[]>> visitor);

        /** Waits a moment for further records of the same partitions. Returns false if there can never be any. */
        boolean more(Consumer<ConsumerRecord<String, byte[]>> visitor);

        @Override
        void close();
    }
}
