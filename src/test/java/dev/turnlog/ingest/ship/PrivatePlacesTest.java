package dev.turnlog.ingest.ship;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.ops.PromptList;
import dev.turnlog.ops.Verifier;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** No record of any topic has a word of a thread that works in a private place. */
@Tag("broker")
class PrivatePlacesTest {
    @TempDir
    Path folder;

    private Pipeline pipeline;

    @BeforeEach
    void start() throws IOException {
        pipeline = new Pipeline(folder);
        Files.createDirectories(folder.resolve("claude-home/projects"));
    }

    @AfterEach
    void stop() {
        pipeline.close();
    }

    private Folders with(List<String> excluded, List<String> repositories, List<String> only) {
        Folders all = Rules.foldersIn(folder);
        return new Folders(
                all.homes(),
                all.snapshots(),
                List.of(),
                Map.of("owner", "kim"),
                new PrivatePlaces(excluded, repositories, only));
    }

    private Folders withoutPay() {
        return with(List.of("/srv/pay"), List.of(), List.of());
    }

    private static Script in(String cwd, int number, String header) {
        return new Script(
                Script.id(number), true, Script.json(header).put("cwd", cwd).toString());
    }

    private Script written(Script rollout, String word) {
        rollout.turn(word, "A").write(pipeline.home);
        list(rollout.id, word);
        Saved.of(rollout, word, "A").with("{'id':'%s'}".formatted(rollout.id)).write(pipeline.snapshots);
        return rollout;
    }

    private void list(String threadId, String word) {
        append("history.jsonl", "{'session_id':'%s','ts':1,'text':'%s'}".formatted(threadId, word));
        append("session_index.jsonl", "{'id':'%s','thread_name':'%s'}".formatted(threadId, word));
    }

    private void append(String list, String line) {
        Uncheck.get(() -> Files.writeString(
                pipeline.home.resolve(list),
                line.replace('\'', '"') + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND));
    }

    private String everyRecord() {
        var all = new StringBuilder();
        for (Topic topic : Topic.values()) {
            TopicScan.toEnd(
                    pipeline.cluster,
                    pipeline.cluster.partitions(topic),
                    record -> all.append(record.key())
                            .append(record.value() == null ? "" : new String(record.value(), UTF_8)));
        }
        return all.toString();
    }

    @Test
    void aThreadStaysWholeWithAllThatDescendsFromIt() throws IOException {
        Script open = written(in("/srv/payments", 1, "{}"), "open");
        Script parent = written(in("/srv/pay/roll", 2, "{}"), "hush");
        Script child = written(in("/tmp", 3, "{'parent_thread_id':'%s'}".formatted(parent.id)), "hush");
        written(
                in("/tmp", 4, "{'source':{'subagent':{'thread_spawn':{'parent_thread_id':'%s'}}}}".formatted(child.id)),
                "hush");
        written(Script.continuing(Script.id(5), parent, "{}"), "hush");
        written(
                in("/tmp", 6, "{}")
                        .turn("hush", "A")
                        .line("turn_context", "{'cwd':'/srv/x/../pay'}")
                        .line("turn_context", "{'cwd':'/tmp'}"),
                "hush");
        written(
                in("/tmp", 7, "{}").event("{'type':'thread_settings_applied','thread_settings':{'cwd':'/srv/pay/'}}"),
                "hush");
        var session = new ClaudeScript(8).turn("hush", "A");
        session.user("x".repeat(3 << 20), "{'cwd':'/srv/pay'}").write(folder.resolve("claude-home"));
        var agent = new ClaudeScript(8);
        agent.always = "{'agentId':'a1','isSidechain':true}";
        Script.write(
                folder.resolve("claude-home/projects/-work-app/" + session.id + "/subagents/agent-a1.jsonl"),
                agent.turn("hush", "A").bytes());
        list(Script.id(9), "hush");
        new Saved(Script.id(10))
                .add("user", "hush", "{}")
                .with("{'id':'lone','cwd':'/srv/pay'}")
                .write(pipeline.snapshots);
        append("history.jsonl", "{'text':'hush");
        Files.writeString(pipeline.snapshots.resolve("torn.json"), "{\"title\":\"hush");
        Script.write(folder.resolve("claude-home/projects/-srv-pay-hush/x.jsonl"), "nonsense\n".getBytes(UTF_8));

        ShipReport report = pipeline.backfill("host-a", withoutPay());
        assertThat(everyRecord()).doesNotContain("hush", parent.id, session.id);
        assertThat(report.keptBack).isEqualTo(9);
        assertThat(pipeline.export().texts()).containsExactly("open", "A");
        assertThat(PromptList.find(pipeline.cluster, ""))
                .extracting(PromptList.Recalled::threadId)
                .containsExactly(open.id);
        Verifier.Verdict verdict = Verifier.verify(pipeline.cluster, withoutPay(), notice -> {});
        assertThat(verdict).isEqualTo(new Verifier.Verdict(1, new TreeMap<>(), new TreeMap<>(), 9, true));

        pipeline.backfill("host-a", Rules.foldersIn(folder));
        assertThat(PromptList.find(pipeline.cluster, "hush"))
                .as("nothing is lost once the place is open")
                .hasSize(7);
        assertThat(Verifier.verify(pipeline.cluster, Rules.foldersIn(folder), notice -> {})
                        .agreed())
                .isEqualTo(10);
    }

    @Test
    void aRepositoryGoesByItsAddressOrByTheCheckoutOnDisk() throws IOException {
        Script.write(
                folder.resolve("main/.git/config"),
                "[remote \"origin\"]\n\turl = git@example.com:Acme/payroll.git\n".getBytes(UTF_8));
        Script.write(folder.resolve("main/.git/worktrees/w/commondir"), "../..\n".getBytes(UTF_8));
        Script.write(folder.resolve("tree/.git"), ("gitdir: " + folder + "/main/.git/worktrees/w\n").getBytes(UTF_8));
        written(in("/gone", 1, "{'git':{'repository_url':'https://example.com/acme/payroll'}}"), "hush");
        written(in("/gone", 2, "{'git':{'repository_url':'https://example.com/notacme/payroll'}}"), "open");
        new ClaudeScript(3)
                .user("hush", "{'cwd':'%s'}".formatted(Files.createDirectories(folder.resolve("tree/src"))))
                .write(folder.resolve("claude-home"));
        assertThat(pipeline.backfill("host-a", with(List.of(), List.of("acme/payroll"), List.of())).keptBack)
                .isEqualTo(2);
        assertThat(everyRecord()).doesNotContain("hush").contains("open");
    }

    @Test
    void onlyTheNamedFoldersShipAlsoThroughALink() throws IOException {
        Path work = Files.createDirectories(folder.resolve("work"));
        written(in(work.toString(), 1, "{}"), "open");
        written(in(work + "shop", 2, "{}"), "hush");
        written(in(null, 3, "{}"), "hush");
        pipeline.backfill(
                "host-a",
                with(
                        List.of(),
                        List.of(),
                        List.of(Files.createSymbolicLink(folder.resolve("link"), work)
                                .toString())));
        assertThat(everyRecord()).doesNotContain("hush").contains("open");
    }

    @Test
    void aRunningThreadThatMovesThereStopsAndTheShipperSaysSo() {
        list(Script.id(1), "early");
        ShipReport report = pipeline.follow(withoutPay());
        Wait.until(() -> report.hasCaughtUp);
        Script rollout = in("/tmp", 1, "{}").turn("early", "A");
        rollout.write(pipeline.home);
        Wait.until(() -> PromptList.find(pipeline.cluster, "early").size() == 1
                && pipeline.export().texts().size() == 2);
        rollout.start().line("turn_context", "{'cwd':'/srv/pay'}").user("hush").append(pipeline.home);
        Wait.until(() -> report.keptBack == 1);
        rollout.line("turn_context", "{'cwd':'/tmp'}").say("hush").append(pipeline.home);
        list(rollout.id, "hush");
        Script later = written(in("/tmp", 2, "{}"), "later");
        Wait.until(() -> PromptList.find(pipeline.cluster, "later").size() == 1
                && pipeline.export().only(later.id).texts().size() == 2);
        assertThat(everyRecord()).doesNotContain("hush");
        assertThat(pipeline.notices).singleElement().asString().contains(rollout.id, "What was shipped of it stays");
        assertThat(Verifier.verify(pipeline.cluster, withoutPay(), notice -> {}).excused())
                .containsOnlyKeys(rollout.id);
    }
}
