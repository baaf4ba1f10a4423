package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The home page and the failed turns say what is true. */
class HomeIT extends Browsing {
    private static Script since(Duration ago, int number, String cwd, String prompt) {
        return Threads.startingAt(Instant.now().minus(ago), number, "{'cwd':'%s'}".formatted(cwd))
                .start("t")
                .user(prompt);
    }

    @Test
    void failedTurnsGoByTheirEndAndHaveAListOfTheirOwn() {
        Script slow = since(Duration.ofHours(5), 1, "/failing", "long turn");
        slow.now = Instant.now();
        slow.line(
                        "event_msg",
                        Script.json("{'type':'task_complete'}")
                                .set(
                                        "error",
                                        Json.object()
                                                .put(
                                                        "message",
                                                        "unexpected status 400: {\"type\":\"error\",\"error\":{\"message\":\"No \\\"such\\\" model\"}}")))
                .start("u")
                .user("again")
                .complete()
                .write(folder);
        IntStream.range(10, 70)
                .forEach(i -> Threads.fail(since(Duration.ofMinutes(i), i, "/failing", "short " + i), "Quota")
                        .write(folder));

        page.navigate(url + "/?folder=/failing");
        awaitText("#failed", "Failed turns: 61 long turn unexpected status 400: No \"such\" model");
        link("Failed turns: 61").click();
        Wait.until(() -> texts("#failures b").size() == 50);
        at("button", "More turns").press("Enter");
        awaitTexts("#failures :focus b", "short 59");
        assertThat(texts("#failures b")).hasSize(61).startsWith("long turn", "short 10");

        double top = top(at("#failures a", "short 59"));
        page.keyboard().press("Enter");
        awaitText(".turn .error", "Quota");
        page.goBack();
        Wait.untilAsserted(() -> assertThat(top(at("#failures a", "short 59"))).isEqualTo(top));
    }

    @Test
    void theSilentAreTodaysAndAParentWorksWhileASubAgentUnderItDoes() {
        IntStream.range(100, 115)
                .forEach(i ->
                        since(Duration.ofDays(i), i, "/silent", "long dead").write(folder));
        since(Duration.ofHours(1), 120, "/silent", "stuck").write(folder);
        since(Duration.ofHours(1), 121, "/silent", "parent").write(folder);
        for (int i : new int[] {122, 123}) {
            Threads.startingAt(
                            Instant.now().minusSeconds(i == 122 ? 3600 : 0),
                            i,
                            "{'cwd':'/silent','source':{'subagent':{'thread_spawn':{'parent_thread_id':'%s'}}}}"
                                    .formatted(Script.id(i - 1)))
                    .start("own" + i)
                    .user("helper " + i)
                    .write(folder);
        }

        page.navigate(url + "/?folder=/silent");
        awaitText("#silent", "Silent in mid-turn: 1 stuck", "15 silent for over a day");
        assertThat(texts("#silent b")).containsExactly("stuck");
        awaitText("#working", "Working: 3", "parent");
        link("Working: 3").click();
        Wait.untilAsserted(() -> assertThat(texts("#list b")).hasSize(3).contains("parent"));
    }

    @Test
    void figuresSayThatTheyAreNotWholeWhileInputWaitsThoughNobodyShips(@TempDir Path home) throws Exception {
        IntStream.range(0, 5).forEach(i -> Script.legacy(i).turns("import").write(home));
        try (Cluster cluster = Cluster.connect(Pipeline.newSet())) {
            new TopicSetup(cluster, new TopicSetup.Layout(2, null)).prepare(null);
            Launcher turnlog = new Launcher(home)
                    .with("TURNLOG_BOOTSTRAP_SERVERS", cluster.connection().bootstrapServers())
                    .with("TURNLOG_TOPIC_PREFIX", cluster.connection().topicPrefix());
            turnlog.ok("backfill", "--codex-home", home, "-X", "consumer.session.timeout.ms=6000");
            Script.legacy(9).turns("waits").write(home);
            try (var shipper = new Shipper(
                    new KafkaUplink(cluster, false),
                    new Shipper.Options(Rules.folders(List.of(home.toString()), List.of()), "laptop", false, 1 << 20),
                    notice -> {})) {
                shipper.run(() -> false);
            }
            String limited = Hashes.uuid("limited");
            Path tokens = Files.writeString(
                    home.resolve("tokens"),
                    Script.json(
                                    "{'all':{'token':'%s','scope':'all'},'some':{'token':'%s','scope':{'folders':['/work']}}}"
                                            .formatted(Hashes.uuid("all"), limited))
                            .toString());

            try (Launcher.Running server = turnlog.start("serve", "--port", 0, "--token-file", tokens)) {
                page.navigate(urlOf(server) + "/#token=" + Hashes.uuid("all"));
                awaitText("#progress", "not whole yet", "No processor is running");
                page.navigate("about:blank");
                page.navigate(urlOf(server) + "/#token=" + limited);
                link("Usage").click();
                awaitText(".page", "not whole yet", "Total");
                assertThat(page.innerText(".page")).doesNotContain("record");
                turnlog.ok("backfill", "--codex-home", home);
                awaitTexts("#progress", "");
            }
        }
    }

    @Test
    void onAPhoneThePagesShowTheirFiltersAndALinkWithAQueryItsHits() {
        since(Duration.ZERO, 200, "/phone", "busy with zanzibar").write(folder);
        page.setViewportSize(390, 800);

        page.navigate(url + "/?host=elsewhere");
        awaitText("#working", "no working agent that matches the filters");
        assertThat(isSeen(at("main .chip", "host: elsewhere"))).isTrue();
        page.navigate(url + "/?host=elsewhere#/usage");
        at("main .chip", "host: elsewhere").click();
        page.waitForURL(url + "/#/usage");

        page.navigate(url + "/?q=zanzibar");
        awaitSeen(at("#list mark", "zanzibar"));
        link("Fleet").click();
        awaitSeen(at("#working b", "busy with zanzibar"));
    }

    @Test
    void allFiltersOfTimeHoldTogetherAndAgeAndAFolderIsFoundAsARowPrintsIt() {
        since(Duration.ofDays(3), 300, "/mnt/srv/payments", "old").write(folder);
        since(Duration.ZERO, 301, "/mnt/srv/payments/api", "new").write(folder);
        since(Duration.ZERO, 302, "/mnt/xsrv/payments", "other").write(folder);

        page.navigate(url + "/?folder=srv/payments");
        awaitTexts("#list b", "new", "old");
        page.navigate(url + "/?folder=srv/payments&from=2020-01-01&within=1d");
        awaitTexts("#list b", "new");
        page.navigate(url + "/?folder=srv/payments&to=2999-01-01&silent=1");
        awaitTexts("#list b", "old");

        since(Duration.ofSeconds(600 - 6), 303, "/aging", "aging").write(folder);
        page.navigate(url + "/?folder=/aging&silent=1");
        awaitTexts("#list b", "aging");
    }

    @Test
    void aRefreshKeepsASelectionAClickAndTheRowUnderThePointer() {
        Script first = since(Duration.ofMinutes(3), 400, "/steady", "first agent");
        Script second = since(Duration.ofMinutes(2), 401, "/steady", "second agent");
        List.of(first, second, since(Duration.ofHours(1), 402, "/steady", "quiet agent"))
                .forEach(rollout -> rollout.write(folder));
        page.navigate(url + "/?folder=/steady");
        awaitTexts("#working b", "second agent", "first agent");
        awaitTexts("#list b", "second agent", "first agent", "quiet agent");

        page.evaluate("getSelection().selectAllChildren(document.querySelector('#working b'))");
        Threads.begin(second, "a", "make").append(folder);
        awaitText("#working", "make");
        assertThat(page.evaluate("String(getSelection())")).isEqualTo("second agent");
        page.evaluate("getSelection().empty()");

        at("#list a", "first agent").hover();
        first.now = Instant.now();
        first.say("On").append(folder);
        awaitText("#list", "2 messages");
        assertThat(texts("#list b")).containsExactly("second agent", "first agent", "quiet agent");

        Locator quiet = at("#silent a.row", "quiet agent");
        quiet.hover();
        awaitTexts("#list b", "first agent", "second agent", "quiet agent");
        double top = top(quiet);
        page.mouse().down();
        since(Duration.ZERO, 403, "/steady", "third agent").write(folder);
        awaitText("#working", "Working: 3");
        assertThat(top(quiet)).isEqualTo(top);
        page.mouse().up();
        awaitTexts("main h1", "quiet agent");
    }
}
