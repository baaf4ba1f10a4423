package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Route;
import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The home page, and what the viewer does when the server is in trouble. */
class FleetIT extends Browsing {
    @Test
    void theHomePageShowsTheFleetLiveAndLeadsToItsThreads() {
        page.navigate(url);
        awaitText("#working", "There is no working agent");
        Instant now = Instant.now();
        Script busy = Threads.startingAt(now, 1, "{}")
                .line("turn_context", "{'model':'gpt-5'}")
                .start("t")
                .user("busy agent")
                .tokens(200_000);
        Threads.begin(busy, "a", "npm install").write(folder);
        Threads.begin(
                        Threads.startingAt(now.minusSeconds(3 * 3600), 2, "{}")
                                .start("t")
                                .user("stuck agent"),
                        "a",
                        "ssh build")
                .write(folder);
        Threads.fail(
                        Threads.startingAt(now.minusSeconds(600), 3, "{}")
                                .start("t")
                                .user("unlucky agent"),
                        "The quota is used up")
                .start("u")
                .user("again")
                .say(Threads.lines("Long", 200))
                .complete()
                .write(folder);
        awaitText("#working", "Working: 1", "busy agent", "npm install");
        awaitText("#silent", "Silent in mid-turn: 1", "stuck agent", "ssh build", " h ");
        awaitText("#failed", "unlucky agent", "The quota is used up");
        awaitText("#today", "220K tokens · $0.34");
        awaitText("#fleet-hosts", "heartbeat ");
        Threads.begin(busy.result("a", "done"), "b", "npm test").append(folder);
        awaitText("#working", "npm test");

        link("Silent in mid-turn: 1").click();
        awaitTexts("#list b", "stuck agent");
        link("Working: 1").click();
        awaitTexts("#list b", "busy agent");
        page.click("#fleet-hosts a");
        awaitText("#active", "host: ");
        awaitText("#list", "busy agent", "stuck agent");
        link("Today").click();
        awaitTexts("tbody th", "Total", "busy agent");
        page.goBack();
        at("#failed a.row", "unlucky agent").click();
        awaitSeen(at(".turn .error", "The quota is used up"));
    }

    @Test
    void anImportShowsItsProgressAndUsageDoesNotSayThatNothingWasSpent(@TempDir Path home) throws Exception {
        for (int i = 0; i < 10; i++) {
            Files.setLastModifiedTime(Script.legacy(100 + i).turns("import").write(home), FileTime.from(Script.START));
        }
        try (Cluster cluster = Cluster.connect(Pipeline.newSet())) {
            new TopicSetup(cluster, new TopicSetup.Layout(2, null)).prepare(null);
            Launcher turnlog = new Launcher(home)
                    .with("TURNLOG_BOOTSTRAP_SERVERS", cluster.connection().bootstrapServers())
                    .with("TURNLOG_TOPIC_PREFIX", cluster.connection().topicPrefix());
            var options =
                    new Shipper.Options(Rules.folders(List.of(home.toString()), List.of()), "laptop", true, 1 << 20);
            try (Launcher.Running server = turnlog.start("serve", "--port", 0, "--no-login");
                    var shipper = new Shipper(new KafkaUplink(cluster, options.following()), options, notice -> {})) {
                page.navigate(urlOf(server));
                shipper.run(() -> shipper.report().bytesDone.sum() > 0);
                awaitText("#progress", "Importing from laptop: 10%");
                link("Usage").click();
                awaitText(".page", "Importing from laptop", "not whole yet", "So far there is no spending");

                try (Launcher.Running processor = turnlog.start("process", "--data-dir", home.resolve("processor"))) {
                    Wait.untilAsserted(() -> {
                        var steps = new AtomicInteger();
                        shipper.run(() -> steps.incrementAndGet() > 3);
                        assertThat(texts(".page").get(0))
                                .contains("Total 500 500 100")
                                .doesNotContain("Importing");
                    });
                    assertThat(processor.stop()).isZero();
                }
            }
        }
    }

    @Test
    void aRebuildShowsItsProgress() {
        // A real rebuild of so little is over before the page could ask.
        page.route(
                "**/api/progress*",
                route -> route.fulfill(new Route.FulfillOptions()
                        .setBody(Script.json(route.fetch().text())
                                .put("whole", false)
                                .put("rebuild", 0.425)
                                .toString())));
        page.navigate(url);
        awaitText("#progress", "Rebuilding the history: 42%");
    }

    @Test
    void whatFailedInAnOutageRecovers() {
        Script rollout = Threads.command(
                        Script.legacy(4).start().user("outage"), "c", "cat big", 0, Threads.lines("big", 3000))
                .complete();
        show(rollout);
        awaitApi("/api/search?q=outage", "\"total\":1");
        at("summary", "cat big").click();
        context.setOffline(true);
        at("button", "Show all").click();
        page.fill("#search", "outage");
        awaitText("#offline", "The server does not answer");
        assertThat(texts("body").get(0)).doesNotContain("TypeError", "fetch");
        context.setOffline(false);
        awaitText("pre", "big line 2999");
        awaitText("#list", "1 hit");
        Wait.until(() -> !page.isVisible("#offline"));
    }

    @Test
    void aServerThatHasStoppedAnsweringRaisesABanner() throws Exception {
        Script rollout = Script.legacy(5).turns("before");
        show(rollout);
        awaitText(".message", "BEFORE");
        run.signal("STOP");
        try {
            awaitText("#offline", "The server does not answer");
        } finally {
            run.signal("CONT");
        }
        rollout.turns("after").append(folder);
        awaitText(".message", "AFTER");
        Wait.until(() -> !page.isVisible("#offline"));
    }
}
