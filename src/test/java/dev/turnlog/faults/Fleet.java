package dev.turnlog.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Story;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;

/** Three brokers, two or three processors, and three shippers whose files grow, of which two go through a gateway. All are real processes. */
final class Fleet implements AutoCloseable {
    private static final int HOSTS = 3;

    final Brokers brokers;
    final Cluster cluster;
    final List<Launcher.Running> processors = new ArrayList<>();
    final List<Launcher.Running> shippers = new ArrayList<>();
    final List<Launcher.Running> gateways = new ArrayList<>();
    final Path folder;
    private final int gatewayPort = Ports.free();
    private final String token = UUID.randomUUID().toString();
    private final Random random;
    private final Script[] written = new Script[2 * HOSTS];
    private final Story[] stories = new Story[2 * HOSTS];
    private final ClaudeScript[] sessions = new ClaudeScript[HOSTS];
    private final int[] linesWritten = new int[HOSTS];
    private int threads;
    private int hostile;

    Fleet(Path folder, long seed) throws IOException {
        this.folder = folder;
        this.random = new Random(seed);
        brokers = new Brokers(folder, 3, "PLAINTEXT", "");
        cluster = brokers.connect(Map.of());
        new TopicSetup(cluster, new TopicSetup.Layout(3, (short) 3)).prepare(null);
        Files.writeString(
                folder.resolve("tokens"),
                Script.json("{'hosts':{'token':'%s','scope':'ship'}}".formatted(token))
                        .toString());
        gateways.add(gateway(0));
        for (int i = 0; i < HOSTS; i++) {
            Files.createDirectories(folder.resolve("home" + i));
            Files.createDirectories(folder.resolve("snapshots" + i));
            Files.createDirectories(folder.resolve("claude" + i + "/projects/-work-app"));
            shippers.add(shipper(i));
        }
        processors.addAll(List.of(processor(0), processor(1)));
    }

    Launcher.Running gateway(int number) {
        return new Launcher(folder)
                .start(
                        "gateway",
                        "--bootstrap-servers",
                        brokers.address(),
                        "--data-dir",
                        folder.resolve("gateway" + number),
                        "--port",
                        gatewayPort,
                        "--token-file",
                        folder.resolve("tokens"),
                        "-X",
                        "request.timeout.ms=5000");
    }

    Launcher.Running shipper(int host) {
        return new Launcher(folder)
                .with("TURNLOG_TOKEN", token)
                .start(
                        "ship",
                        host == 0 ? "--bootstrap-servers" : "--to",
                        host == 0 ? brokers.address() : "http://127.0.0.1:" + gatewayPort,
                        "--data-dir",
                        folder.resolve("shipper" + host),
                        "--host-name",
                        "host" + host,
                        "--codex-home",
                        folder.resolve("home" + host),
                        "--claude-home",
                        folder.resolve("claude" + host),
                        "--snapshots",
                        folder.resolve("snapshots" + host),
                        "-X",
                        "request.timeout.ms=5000");
    }

    Launcher.Running processor(int number) {
        return new Launcher(folder)
                .start(
                        "process",
                        "--bootstrap-servers",
                        brokers.address(),
                        "--data-dir",
                        folder.resolve("processor" + number),
                        "--replication",
                        3,
                        "-X",
                        "producer.transaction.timeout.ms=8000",
                        "-X",
                        "consumer.session.timeout.ms=6000",
                        "-X",
                        "commit.interval.ms=200",
                        "-X",
                        "request.timeout.ms=5000");
    }

    Launcher.Running erase(String... arguments) {
        return new Launcher(folder)
                .start(Stream.concat(
                                Stream.of(
                                        "erase",
                                        "--yes",
                                        "--bootstrap-servers",
                                        brokers.address(),
                                        "--data-dir",
                                        folder.resolve("eraser"),
                                        "-X",
                                        "request.timeout.ms=5000"),
                                Stream.of(arguments))
                        .toArray());
    }

    /** Adds a thread that no agent goes on with. */
    Script addThread() {
        Script rollout = Script.legacy(++threads).turns("a", "b");
        rollout.write(folder.resolve("home0"));
        return rollout;
    }

    void remove(Script added) throws IOException {
        Files.delete(added.path(folder.resolve("home0")));
    }

    /** The id of a thread that has been shipped, and that an agent is writing if there is such a one. */
    String growingThread() {
        Set<String> shipped = TopicScan.heads(cluster).keySet();
        return Stream.concat(
                        Stream.of(written)
                                .filter(Objects::nonNull)
                                .map(rollout -> rollout.id)
                                .filter(shipped::contains),
                        shipped.stream())
                .findFirst()
                .orElseThrow();
    }

    Folders folders() {
        return new Folders(
                Map.of(Rules.CODEX, List.of(folder + "/home*"), Rules.CLAUDE, List.of(folder + "/claude*")),
                List.of(folder + "/snapshots*"));
    }

    /** Some agent writes a few more lines, and cc-web may save. */
    void grow() {
        if (random.nextInt(4) == 0) {
            growSession(random.nextInt(HOSTS));
            return;
        }
        int agent = random.nextInt(written.length);
        Path home = folder.resolve("home" + agent % HOSTS);
        if (stories[agent] == null || written[agent].lines.size() == stories[agent].rollout.lines.size()) {
            stories[agent] = new Story(++threads, random);
            written[agent] = Script.legacy(threads);
            written[agent].lines.clear();
            written[agent].write(home);
        }
        List<byte[]> all = stories[agent].rollout.lines;
        int from = written[agent].lines.size();
        written[agent].lines.addAll(all.subList(from, Math.min(all.size(), from + 1 + random.nextInt(4))));
        written[agent].append(home);
        if (random.nextInt(6) == 0) {
            List<Saved> saves = stories[agent].saves;
            saves.get((saves.size() - 1) * from / all.size())
                    .with("{'id':'%s','updated':'%s'}".formatted(written[agent].id, Script.START.plusSeconds(from)))
                    .write(folder.resolve("snapshots" + agent % HOSTS));
        }
    }

    private void growSession(int host) {
        if (sessions[host] == null || linesWritten[host] == sessions[host].lines.size()) {
            sessions[host] = ClaudeScript.random(++threads, random);
            linesWritten[host] = 0;
        }
        for (int left = 1 + random.nextInt(4); left > 0 && linesWritten[host] < sessions[host].lines.size(); left--) {
            byte[] line = sessions[host].lines.get(linesWritten[host]++);
            Uncheck.get(() -> Files.write(
                    sessions[host].path(folder.resolve("claude" + host)),
                    line,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND));
        }
    }

    /** Adds a thread whose input is within the limits, or just past them, and is like nothing that Codex or cc-web writes. */
    void addHostileInput() throws IOException {
        int host = random.nextInt(HOSTS);
        Script rollout = Script.legacy(++threads).turns("a").start().user("b");
        Saved saved = Saved.of(rollout, "a", "A").with("{'id':'%s'}".formatted(rollout.id));
        String reply = "{'type':'message','role':'assistant','content':[%s'x']}";
        switch (hostile++ % 5) {
            case 0 -> {
                // One message with so many calls that its snapshot is stored in steps.
                saved.add("assistant", "B", "{'toolCalls':[%s{}]}".formatted("{},".repeat(51_000)));
                saved.json.withArray("messages").addNull();
            }
            case 1 ->
                rollout.raw(
                        "{\"type\":\"response_item\",\"payload\":{\"content\":[" + "0,".repeat(2_000_000) + "0]}}\n");
            case 2 ->
                rollout.item(reply.formatted("'x',".repeat(20_000)))
                        .raw("[".repeat(100_000) + "\n")
                        .raw("x\n".repeat(500));
            case 3 -> {
                try (var sender = new RecordSender(cluster, false)) {
                    byte[] noise = new byte[random.nextInt(1000)];
                    random.nextBytes(noise);
                    sender.post(Topic.ROLLOUT_EVENTS, rollout.id, noise);
                    sender.post(Topic.SNAPSHOTS, rollout.id + "/x/0", noise);
                    sender.flush();
                }
            }
            default -> rollout.raw("\0".repeat(700_000) + "\n");
        }
        rollout.say("B").complete().write(folder.resolve("home" + host));
        saved.write(folder.resolve("snapshots" + host));
    }

    /** Changes a file that has been shipped, in one of the ways that a power cut or an editor does. */
    void rewriteFile(Runnable awaitShipped) throws IOException {
        Path home = folder.resolve("home" + random.nextInt(HOSTS));
        int number = ++threads;
        Script old = Script.legacy(number).turns("one", "b", "c");
        int way = random.nextInt(4);
        Script.write(old.path(home), Arrays.copyOf(old.bytes(), way == 0 ? 50_000 : old.bytes().length));
        awaitShipped.run();
        switch (way) {
            case 0 -> old.turns("d").write(home);
            case 1 -> Script.legacy(number).turns("one", "x").write(home);
            case 2 ->
                Files.write(
                        old.path(home),
                        Script.legacy(number).turns("two", "b", "c").bytes(),
                        StandardOpenOption.WRITE);
            default ->
                Files.write(
                        old.path(home),
                        Script.legacy(number).turns("two", "b", "c", "d").bytes(),
                        StandardOpenOption.WRITE);
        }
    }

    /** Starts again what has exited by itself, as a supervisor would, and returns how many those were. */
    int supervise() {
        int restarted = 0;
        for (int i = 0; i < processors.size(); i++) {
            if (!processors.get(i).process().isAlive()) {
                assertThat(processors.get(i).status()).isNotZero();
                System.out.println("processor " + i + " exited: "
                        + processors.get(i).err().lines().reduce("", (a, b) -> b));
                processors.set(i, processor(i));
                restarted++;
            }
        }
        Stream.concat(shippers.stream(), gateways.stream())
                .forEach(shipper -> assertThat(shipper.process().isAlive())
                        .withFailMessage(shipper::err)
                        .isTrue());
        return restarted;
    }

    @Override
    public void close() {
        Stream.of(processors, shippers, gateways).flatMap(List::stream).forEach(Launcher.Running::close);
        cluster.close();
        brokers.close();
    }
}
