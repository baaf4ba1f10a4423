package dev.turnlog.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.turnlog.client.HistoryReader;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.Failure;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.records.Control;
import dev.turnlog.records.Message;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SortedMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each kind of fault once, or with {@code -Dsoak.count} and {@code -Dsoak.seed} as many as are asked for. */
@Tag("faults")
class ClusterFaultsIT {
    private enum Fault {
        KILL_SHIPPER,
        PAUSE_SHIPPER,
        WIPE_SHIPPER,
        KILL_GATEWAY,
        KILL_PROCESSOR,
        PAUSE_PROCESSOR,
        WIPE_PROCESSOR,
        ADD_OR_REMOVE_PROCESSOR,
        KILL_BROKER,
        PAUSE_BROKER,
        REBUILD,
        HOSTILE_INPUT,
        REWRITE_FILE,
        ERASE
    }

    private final long seed = Long.getLong("soak.seed", 1);
    private final Random random = new Random(seed);
    private final Expected expected = new Expected();
    private Fleet fleet;
    private HistoryReader reader;
    private int restarts;

    @Test
    void theHistoryIsThatOfAnUndisturbedRunAfterEachFault(@TempDir Path folder) throws Exception {
        try (var started = new Fleet(folder, seed);
                var witness = new Witness(started.cluster);
                HistoryReader opened = HistoryReader.connect(started.cluster.connection())) {
            fleet = started;
            reader = opened;
            work(1000);
            awaitExport();
            var faults = new ArrayList<Fault>();
            int count = Integer.getInteger("soak.count", Fault.values().length + 1);
            while (faults.size() < count) {
                var round = new ArrayList<>(List.of(Fault.values()));
                round.add(Fault.ADD_OR_REMOVE_PROCESSOR);
                Collections.shuffle(round, random);
                faults.addAll(round);
            }
            for (int i = 0; i < count; i++) {
                long start = System.nanoTime();
                work(random.nextInt(700));
                inject(faults.get(i));
                work(random.nextInt(700));
                awaitExport();
                assertThat(witness.doubles).isEmpty();
                System.out.printf(
                        "fault %d, %s: equal after %.0f s%n", i + 1, faults.get(i), (System.nanoTime() - start) / 1e9);
            }
            rebuildToTheEnd();
            compactAndRestoreFromTheChangelog(witness);
            awaitSettled();
            assertThat(SetStatus.read(fleet.cluster).troubles()).isEmpty();
            SortedMap<String, byte[]> history = TopicScan.table(fleet.cluster, Topic.HISTORY, (key, value) -> value);
            Wait.untilAsserted(() -> assertThat(witness.held).containsExactlyEntriesOf(history));
            assertThat(witness.doubles).isEmpty();
            try (var undisturbed = new Pipeline(folder.resolve("undisturbed"))) {
                undisturbed.backfill("one", fleet.folders());
                assertThat(Pipeline.export(reader)).isEqualTo(undisturbed.export());
            }
            System.out.printf(
                    "seed %d: %d faults, %d threads, %d history records, %d processors exited by themselves%n",
                    seed, count, reader.threads().size(), witness.records.get(), restarts);
            theCheckerCatchesPlantedFaults(witness, history);
        }
    }

    private void work(int millis) throws InterruptedException {
        for (int spent = 0; spent <= millis; spent += 50) {
            fleet.grow();
            Thread.sleep(50);
        }
    }

    private interface Restart {
        Launcher.Running start(int index) throws IOException;
    }

    private void inject(Fault fault) throws Exception {
        switch (fault) {
            case HOSTILE_INPUT -> {
                fleet.addHostileInput();
                killProcessorMostly();
            }
            case REWRITE_FILE -> {
                fleet.rewriteFile(this::awaitExport);
            }
            case REBUILD -> rebuild();
            case ERASE -> erase();
            case KILL_SHIPPER -> kill(fleet.shippers, fleet::shipper);
            case KILL_GATEWAY -> kill(fleet.gateways, fleet::gateway);
            case KILL_PROCESSOR -> kill(fleet.processors, fleet::processor);
            case KILL_BROKER -> kill(fleet.brokers.nodes, fleet.brokers::start);
            case PAUSE_SHIPPER -> pause(fleet.shippers);
            case PAUSE_PROCESSOR -> pause(fleet.processors);
            case PAUSE_BROKER -> pause(fleet.brokers.nodes);
            case WIPE_SHIPPER ->
                kill(fleet.shippers, i -> {
                    Utils.delete(fleet.folder.resolve("shipper" + i).toFile());
                    return fleet.shipper(i);
                });
            case WIPE_PROCESSOR -> kill(fleet.processors, this::wiped);
            case ADD_OR_REMOVE_PROCESSOR -> {
                if (fleet.processors.size() == 2) {
                    fleet.processors.add(fleet.processor(2));
                    work(3000);
                } else {
                    fleet.processors.remove(2).stop();
                }
            }
        }
    }

    /** Rebuilds every thread while the files grow, and mostly kills a processor in the middle of it. Returns where the requests end. */
    private Map<TopicPartition, Long> rebuild() throws Exception {
        var requested = new HashMap<TopicPartition, Long>();
        try (var sender = new RecordSender(fleet.cluster, false)) {
            for (int partition = 0; partition < 3; partition++) {
                long offset = sender.postAndWait(
                        Topic.CONTROL, Control.RebuildRequest.ALL.key(partition), Control.RebuildRequest.ALL);
                requested.put(fleet.cluster.partitions(Topic.CONTROL).get(partition), offset + 1);
            }
        }
        killProcessorMostly();
        return requested;
    }

    /** Erases a thread for good, and then one that is growing to be shipped again. */
    private void erase() throws Exception {
        Script doomed = fleet.addThread();
        awaitExport();
        eraseDespiteKills(doomed.id);
        assertThat(reader.read(doomed.id, conversation -> true)).isEmpty();
        assertThat(TopicScan.table(fleet.cluster, Topic.ROLLOUT_EVENTS, (key, value) -> true))
                .doesNotContainKey(doomed.id);
        fleet.remove(doomed);

        eraseDespiteKills(fleet.growingThread(), "--reship");
    }

    /** Damage to a thread's input lasts, and shows when the thread is built from that input again. */
    private void rebuildToTheEnd() throws Exception {
        Map<TopicPartition, Long> requested = rebuild();
        Wait.until(() -> {
            restarts += fleet.supervise();
            return new ProcessorGroup(fleet.cluster).lag(requested) == 0;
        });
        awaitSettled();
        awaitExport();
        assertThat(SetStatus.read(fleet.cluster).troubles()).isEmpty();
    }

    private void eraseDespiteKills(String... arguments) throws Exception {
        try (Launcher.Running killed = fleet.erase(arguments)) {
            workUntil(() -> killed.err().contains("Gone from the history")
                    || !killed.process().isAlive());
            killProcessorMostly();
            work(random.nextInt(5000));
        }
        try (Launcher.Running again = fleet.erase(arguments)) {
            workUntil(() -> !again.process().isAlive());
            assertThat(again.status()).as(again.err()).isZero();
        }
    }

    private void workUntil(BooleanSupplier condition) {
        Wait.until(() -> {
            restarts += fleet.supervise();
            work(0);
            Thread.sleep(200);
            return condition.getAsBoolean();
        });
    }

    private void killProcessorMostly() throws Exception {
        work(random.nextInt(400));
        if (random.nextInt(3) > 0) {
            kill(fleet.processors, fleet::processor);
        }
    }

    private Launcher.Running wiped(int processor) throws IOException {
        Utils.delete(fleet.folder.resolve("processor" + processor).toFile());
        return fleet.processor(processor);
    }

    private void kill(List<Launcher.Running> processes, Restart restart) throws Exception {
        int victim = random.nextInt(processes.size());
        processes.get(victim).close();
        work(random.nextInt(1500));
        processes.set(victim, restart.start(victim));
    }

    /** Some pauses outlast the sessions and the transaction timeout. */
    private void pause(List<Launcher.Running> processes) throws Exception {
        Launcher.Running victim = processes.get(random.nextInt(processes.size()));
        victim.signal("STOP");
        work(random.nextInt(3) == 0 ? 9000 : random.nextInt(2000));
        victim.signal("CONT");
    }

    private void awaitExport() {
        List<Expected.Outcome> outcomes = expected.of(fleet.folders());
        var group = new ProcessorGroup(fleet.cluster);
        Wait.untilAsserted(() -> {
            restarts += fleet.supervise();
            Thread.sleep(400);
            var found = new ArrayList<Expected.Outcome>();
            // Reading the whole history is work too, and would take the cores from the recovery that it waits for.
            assertThatNoException().isThrownBy(() -> {
                assertThat(group.lag(group.inputEnds())).as("the lag").isZero();
                reader.with(Table.ALL).forEach(conversation -> found.add(Expected.Outcome.of(conversation)));
            });
            assertThat(found.equals(outcomes))
                    .as("the export and the tables equal the files' with seed %d", seed)
                    .isTrue();
        });
        // The next fault must not meet a cluster that is still short of a replica.
        Wait.until(() -> fleet.cluster.describe(Topic.HISTORY).stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .filter(p -> p.isr().size() == 3)
                        .count()
                == 3);
    }

    /** The last rebuild reads every hostile input so far, so its time grows with the soak. It must only keep moving. */
    private void awaitSettled() {
        try (var status = new SetStatus.Reader(fleet.cluster)) {
            for (SetStatus now = status.read(); !now.isSettled(3); now = status.read()) {
                SetStatus before = now;
                System.out.printf(
                        "rebuild at %.0f%%, %d threads unfinished%n", 100 * now.progress(), now.unfinishedThreads());
                Wait.untilAsserted(() -> {
                    restarts += fleet.supervise();
                    Thread.sleep(2000);
                    assertThat(status.read()).isNotEqualTo(before);
                });
            }
        }
    }

    private String exportOrProblem() {
        try {
            return Pipeline.export(reader).text();
        } catch (Failure | KafkaException problem) {
            return problem.toString();
        }
    }

    private void compactAndRestoreFromTheChangelog(Witness witness) throws Exception {
        var eager = Stream.of("segment.ms=200", "min.cleanable.dirty.ratio=0.001")
                .map(setting -> new AlterConfigOp(
                        new ConfigEntry(setting.split("=")[0], setting.split("=")[1]), AlterConfigOp.OpType.SET))
                .toList();
        Cluster.await(fleet.cluster
                .admin()
                .incrementalAlterConfigs(Stream.of(
                                "history", "set-aside", "content", "files", "snapshots", "processor-threads-changelog")
                        .collect(Collectors.toMap(
                                topic -> new ConfigResource(ConfigResource.Type.TOPIC, "turnlog." + topic),
                                topic -> eager)))
                .all());
        Wait.until(() -> {
            work(500);
            var left = new AtomicLong();
            long sent = witness.records.get();
            TopicScan.toEnd(fleet.cluster, fleet.cluster.partitions(Topic.HISTORY), record -> left.incrementAndGet());
            return left.get() < sent * 3 / 4;
        });
        for (int i = 0; i < fleet.processors.size(); i++) {
            fleet.processors.get(i).close();
            fleet.processors.set(i, wiped(i));
        }
        work(1000);
        awaitExport();
    }

    private void theCheckerCatchesPlantedFaults(Witness witness, SortedMap<String, byte[]> history) {
        String sound = exportOrProblem();
        Message saved = history.entrySet().stream()
                .filter(record -> record.getKey().contains("/"))
                .map(record -> Codec.decode(record.getValue(), Message.class))
                .filter(message ->
                        message.nativeId() != null && !message.nativeId().equals(message.id()))
                .findFirst()
                .orElseThrow();
        String key = saved.threadId() + "/" + saved.id();
        try (var sender = new RecordSender(fleet.cluster, false)) {
            sender.post(Topic.HISTORY, key, null);
            sender.flush();
            assertThat(exportOrProblem())
                    .as("a lost record")
                    .isNotEqualTo(sound)
                    .contains(saved.threadId());
            sender.post(Topic.HISTORY, key, saved);
            sender.post(
                    Topic.HISTORY,
                    saved.threadId() + "/" + saved.nativeId(),
                    new Message.Builder(saved.threadId(), saved.nativeId(), saved.role(), Source.LIVE, 0).build());
            sender.post(Topic.HISTORY, saved.threadId(), history.get(saved.threadId()));
        }
        Wait.untilAsserted(() -> assertThat(witness.doubles).as("a duplicate").hasSize(1));
    }
}
