package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.WebSocketRoute;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The reader keeps their place. */
class PlaceIT extends Browsing {
    private void goTo(Script rollout, String key) {
        page.navigate(url + "/#/thread/" + rollout.id + "/canonical/" + key);
    }

    private void scrollBy(int pixels) {
        page.evaluate("pixels => document.querySelector('.scroll').scrollBy(0, pixels)", pixels);
        settle();
    }

    private void assertStays(Locator element, double top) {
        settle();
        Wait.untilAsserted(() -> assertThat(top(element)).isCloseTo(top, within(2.0)));
    }

    private Script written(Script rollout, int messages) {
        rollout.write(folder);
        awaitApi("/api/threads/" + rollout.id, "\"messageCount\":" + messages);
        return rollout;
    }

    @Test
    void aLinkOpensOnScreen() {
        Script rollout = written(Threads.uneven(1, 120), 240);
        for (int i = 0; i < 120; i += 9) {
            // Half of them come in a fresh page, and half from where the last one has left the reader.
            if (i % 2 == 0) {
                page.navigate("about:blank");
            }
            goTo(rollout, "c" + i);
            awaitTexts(".linked .plain", "prompt " + i);
            page.waitForSelector(".turn");
            settle();
            assertThat(isSeen(page.locator(".linked .bubble")))
                    .as("prompt %d", i)
                    .isTrue();
        }
    }

    @Test
    void scrollingMovesByWhatWasScrolledThroughAllPages() {
        show(written(Threads.uneven(2, 40), 80));
        awaitText(".turn", "Turn 40");
        assertThat(page.locator(".message").count()).isLessThan(80);
        for (int step = 0; page.locator("[data-key='/c0']").count() == 0; step++) {
            int pixels = step < 10 ? 300 : 1500;
            Locator last = page.locator("[data-key='/c39']");
            double before = top(last);
            scrollBy(-pixels);
            assertThat(top(last)).isCloseTo(before + pixels, within(2.0));
            Wait.until(
                    () -> (Boolean)
                            page.evaluate(
                                    "document.querySelector('.scroll').scrollTop >= 1500 || !!document.querySelector(\"[data-key='/c0']\")"));
            assertStays(last, before + pixels);
        }
        assertThat(page.locator(".message").count()).isEqualTo(80);
    }

    @Test
    void anOpenCallStaysWhileTheThreadRunsAndLatestFollowsAgain() {
        Script rollout = Threads.command(
                Threads.uneven(3, 6).start().user("go on"), "watched", "cat log", 0, Threads.lines("log", 5));
        show(rollout);
        awaitText(".turn", "Turn 7");
        Locator call = at("summary", "cat log");
        call.click();
        double top = top(call);
        for (int i = 0; i < 3; i++) {
            rollout.say(Threads.lines("news " + i, 50)).append(folder);
            awaitText(".message", "news " + i + " line 49");
            assertStays(call, top);
        }
        at("button", "Latest").click();
        rollout.say("The very last").append(folder);
        awaitSeen(at(".prose", "The very last"));
    }

    @Test
    void aLongNoteOpensAtItsStart() {
        show(Threads.uneven(4, 5).item("developer", Threads.lines("rule", 400)));
        awaitText(".turn", "Turn 5");
        Locator note = page.locator(".note summary");
        double top = top(note);
        note.click();
        awaitText(".note", "rule line 399");
        assertStays(note, top);
    }

    @ParameterizedTest
    @ValueSource(strings = {"call", "item_"})
    void aSavedSnapshotLeavesTheSameCallOpen(String savedIds) {
        Script rollout = Script.legacy(50 + savedIds.length())
                .turn("before", Threads.lines("Earlier", 80))
                .start()
                .user("work")
                .think("Hm");
        ArrayNode saved = Script.JSON.createArrayNode();
        for (int i = 0; i < 4; i++) {
            Threads.command(rollout.say("Step " + i), "call" + i, "run " + i, 0, "result " + i);
            saved.addObject()
                    .put("name", "CommandExecution")
                    .put("id", savedIds + i)
                    .put("result", "result " + i)
                    .putObject("input")
                    .put("command", "/bin/bash -c 'run " + i + "'");
        }
        show(rollout.say(Threads.lines("Closing", 60)));
        awaitText(".turn", "Turn 2");
        Locator call = at("summary", "run 1");
        call.click();
        double top = top(call);
        Saved.of(rollout, "before", "Earlier", "work")
                .add("assistant", Threads.lines("Closing", 60), "{'toolCalls':" + saved + "}")
                .with("{'id':'web-%s'}".formatted(savedIds))
                .write(snapshots());
        awaitText(".message summary", "CommandExecution");
        assertThat(texts(".message details[open] > summary"))
                .singleElement()
                .asString()
                .contains("run 1");
        assertThat(isSeen(call)).as("it was at %s", top).isTrue();
    }

    @Test
    void aReconnectASwitchOfViewBackAndAReloadAllKeepThePlace() {
        var socket = new AtomicReference<WebSocketRoute>();
        page.routeWebSocket("**/ws", route -> {
            socket.set(route);
            route.connectToServer();
        });
        Script rollout = written(Threads.uneven(6, 80), 160);
        goTo(rollout, "c32");
        awaitText(".turn", "Turn 33");
        Locator call = page.locator("[data-key$=':t33'] summary").nth(120);
        call.click();
        scrollBy(100);
        double top = top(call);

        Runnable check = () -> {
            awaitText(".turn", "Turn 33");
            assertStays(call, top);
            assertThat(texts(".message details[open] > summary"))
                    .singleElement()
                    .asString()
                    .contains("make step120");
        };
        socket.get().close();
        page.locator("#offline").waitFor();
        rollout.turns("meanwhile").append(folder);
        awaitText(".top", "162 messages");
        check.run();
        link("Native").click();
        awaitText(".switch [aria-current]", "Native");
        check.run();
        link("Usage").click();
        page.waitForSelector("#chart");
        page.goBack();
        check.run();
        page.reload();
        check.run();
    }

    @Test
    void showAllKeepsTheOutputsScroll() {
        show(Threads.command(Script.legacy(7).start().user("go"), "c", "cat big", 0, Threads.lines("big", 3000))
                .complete());
        at("summary", "cat big").click();
        Locator output = at("pre", "big line 0");
        output.evaluate("box => box.scrollTop = 2000");
        at("button", "Show all").click();
        awaitText("pre", "big line 2999");
        assertThat(output.evaluate("box => box.scrollTop")).isEqualTo(2000);
    }

    @Test
    void aLinkLoadsOnlyItsPartOfAThreadAndSaysIfItsMessageIsNotThere() {
        Script rollout = Script.legacy(8);
        IntStream.range(0, 5000)
                .forEach(i ->
                        rollout.start().user("p" + i, "c" + i).say("Answer").complete());
        goTo(written(rollout, 10_000), "never");
        awaitText(".top", "That message is not in this thread");
        awaitSeen(at(".message", "p4999"));
        assertThat(page.locator(".message").count()).isLessThan(100);

        goTo(rollout, "c0");
        awaitTexts(".linked .plain", "p0");
        assertThat(page.locator(".message").count()).isLessThan(100);
        assertThat(texts(".top").get(0)).doesNotContain("not in this thread");
        Wait.until(() -> {
            scrollBy(3000);
            return page.locator("[data-key='/c100']").count() > 0;
        });
        List<String> prompts = texts(".user .plain");
        assertThat(prompts)
                .isEqualTo(IntStream.range(0, prompts.size())
                        .mapToObj(i -> "p" + i)
                        .toList());
    }

    @Test
    void aLinkToAMessageOfTheOtherViewLeadsThere() {
        Script rollout = Script.legacy(9)
                .turns("a", "b")
                .start()
                .user("unsaved", "c")
                .say("Lost")
                .complete()
                .turns("d", "e");
        Saved.of(rollout, "a", "A", "b", "B", "d", "D", "e", "E").write(snapshots());
        rollout.write(folder);
        awaitApi("/api/threads/" + rollout.id, "\"mode\":\"merged\"");
        goTo(rollout, "c");
        link("The native view has it.").click();
        awaitTexts(".linked .plain", "unsaved");
    }
}
