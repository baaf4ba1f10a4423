package dev.turnlog.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.client.Change;
import dev.turnlog.client.Follower;
import dev.turnlog.client.From;
import dev.turnlog.client.HistoryReader;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.View;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("faults")
class FollowerOutageIT {
    /** Far more than a poll is given, and far less than the minute after which a Kafka call gives up. */
    private static final Duration BLOCKED = Duration.ofSeconds(10);

    /** A follower, and the texts that it has delivered. */
    private record Watched(Follower follower, List<String> texts) implements AutoCloseable {
        Watched(Follower follower) {
            this(follower, new ArrayList<>());
        }

        void poll() {
            Instant start = Instant.now();
            follower.poll(Duration.ofMillis(100), change -> {
                if (change instanceof Change.Updated updated) {
                    updated.messages(View.CANONICAL).forEach(message -> texts.add(message.text()));
                }
            });
            assertThat(Duration.between(start, Instant.now())).isLessThan(BLOCKED);
        }

        @Override
        public void close() {
            follower.close();
        }
    }

    @Test
    void pollsReturnThroughAnOutageAndASeekThatItCutShortIsMadeAfterwards(@TempDir Path folder) throws Exception {
        Path home = folder.resolve("home");
        Script rollout = Script.legacy(1).turns("a");
        rollout.write(home);
        try (var brokers = new Brokers(folder, 1, "PLAINTEXT", "");
                Cluster cluster = brokers.connect(Map.of());
                var patient = HistoryReader.connect(cluster.connection());
                // Its calls time out several times within the outage.
                var hasty = HistoryReader.connect(cluster.connection()
                        .withKafkaSettings(Map.of("default.api.timeout.ms", "2000", "request.timeout.ms", "2000")))) {
            var turnlog = new Launcher(folder)
                    .with("TURNLOG_BOOTSTRAP_SERVERS", brokers.address())
                    .with("CODEX_HOME", home);
            turnlog.ok("backfill", "--partitions", 1);
            try (var steady = new Watched(patient.follow(From.start()));
                    var unstarted = new Watched(patient.follow(From.start()));
                    var member = new Watched(hasty.follow(From.group("readers")))) {
                pollUntil(List.of(steady), "A");
                // The broker goes as soon as the group has given the member its share, and before the member has
                // sought.
                Wait.until(() -> {
                    member.follower().poll(Duration.ZERO, change -> {});
                    return member.follower().covers(rollout.id);
                });
                brokers.nodes.get(0).close();
                List<Watched> all = List.of(steady, unstarted, member);
                for (Instant end = Instant.now().plusSeconds(7); Instant.now().isBefore(end); ) {
                    all.forEach(Watched::poll);
                }
                brokers.nodes.set(0, brokers.start(0));
                pollUntil(all, "A");
                rollout.turns("b").append(home);
                turnlog.ok("backfill");
                pollUntil(all, "B");
                assertThat(all)
                        .allSatisfy(watched -> assertThat(watched.texts()).containsOnly("a", "A", "b", "B"));
            }
        }
    }

    private static void pollUntil(List<Watched> followers, String text) {
        Wait.until(() -> {
            followers.forEach(Watched::poll);
            return followers.stream().allMatch(watched -> watched.texts().contains(text));
        });
    }
}
