package dev.turnlog.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.records.Topic;
import dev.turnlog.testing.Pipeline;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class RecordSenderTest {
    @Test
    void everyRecordArrivesOnceAndInOrderWhateverTheClockIsSetTo() throws IOException {
        var ahead = new AtomicLong();
        var sent = new ArrayList<String>();
        try (Cluster cluster = Cluster.connect(Pipeline.newSet())) {
            new TopicSetup(cluster, TopicSetup.Layout.ANY).ensure(Set.of(Topic.PROMPTS));
            try (var sender = new RecordSender(cluster, false, () -> System.currentTimeMillis() + ahead.get())) {
                for (String error : List.of("PT2H", "PT0S", "PT61M", "-PT5H", "P36500D", "PT0S")) {
                    ahead.set(Duration.parse(error).toMillis());
                    for (int i = 0; i < 20; i++) {
                        sent.add("key" + sent.size());
                        sender.post(Topic.PROMPTS, sent.get(sent.size() - 1), new byte[1]);
                    }
                }
                sender.flush();
            }
            var arrived = new ArrayList<String>();
            TopicScan.toEnd(cluster, cluster.partitions(Topic.PROMPTS), record -> arrived.add(record.key()));
            assertThat(arrived).isEqualTo(sent);
        }
    }
}
