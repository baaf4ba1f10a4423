package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.WaitForSelectorState;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Search, filters and the list. */
class FindingIT extends Browsing {
    private static Script in(String cwd, int number, String day) {
        return Threads.startingAt(Instant.parse(day + "T03:00:00Z"), number, "{'cwd':'%s'}".formatted(cwd));
    }

    @ParameterizedTest
    @ValueSource(strings = {"inoutput", "ininput", "inanswer", "inwrapper", "inchild"})
    void aHitOpensWithItsWordMarkedInViewAndFocused(String word) {
        Script rollout = Threads.uneven(1, 30)
                .start()
                .user("# Context from my IDE setup:\n" + Threads.lines("tab", 90)
                        + " inwrapper\n## My request for Codex:\nGo");
        IntStream.range(0, 190).forEach(i -> Threads.command(rollout, "many" + i, "true", 0, ""));
        Threads.command(
                rollout,
                "out",
                "cat log",
                0,
                Threads.lines("log", 2000) + "\nfound inoutput here\n" + Threads.lines("log", 2000));
        Threads.command(rollout, "in", Threads.lines("echo", 900) + "\ngrep ininput", 0, "");
        rollout.script("outer")
                .completed(
                        Script.json(
                                "{'type':'CommandExecution','id':'exec-1','command':['ls'],'aggregated_output':'an inchild file','exit_code':0,'status':'completed'}"))
                .result("outer", "done");
        rollout.say(Threads.lines("Text", 150) + " **inanswer**\n" + Threads.lines("Text", 150))
                .complete();
        IntStream.range(0, 30).forEach(i -> rollout.turn("later", Threads.lines("Later", 30)));
        rollout.write(folder);
        awaitApi("/api/threads/" + rollout.id, "\"messageCount\":122");
        awaitApi("/api/search?q=" + word, "\"total\":1");

        page.navigate(url);
        page.keyboard().press("/");
        page.keyboard().type(word);
        awaitText("#list", "1 hit");
        page.keyboard().press("Enter");
        page.keyboard().press("Enter");
        awaitTexts("main mark:focus", word);
        page.waitForSelector(".turn");
        settle();
        assertThat(isSeen(page.locator("main mark"))).isTrue();
    }

    @Test
    void aSearchTakesTheFiltersAndPages() {
        Script many = new Script(Script.id(70), false, "{'cwd':'/work/paged'}")
                .line("turn_context", "{'model':'earlier-model'}");
        IntStream.range(0, 60).forEach(i -> many.turn("pagedword " + i, "Fine"));
        many.line("turn_context", "{'model':'later-model'}")
                .turn("Again", "A pagedword")
                .write(folder);
        show(Script.legacy(71).turn("pagedword elsewhere", "Fine"));
        awaitApi("/api/search?q=pagedword", "\"total\":62");
        page.fill("#search", "pagedword");
        page.getByText("62 hits").waitFor();

        page.click("#filters summary");
        page.waitForSelector(
                "#models option[value=earlier-model]",
                new Page.WaitForSelectorOptions().setState(WaitForSelectorState.ATTACHED));
        page.fill("[name=model]", "earlier-model");
        page.getByText("61 hits").waitFor();
        page.selectOption("[name=role]", "user");
        page.selectOption("[name=sort]", "oldest");
        Wait.untilAsserted(() -> assertThat(page.locator("#list .row p").allTextContents())
                .hasSize(50)
                .startsWith("pagedword 0"));
        page.getByText("More hits").click();
        Wait.untilAsserted(() -> assertThat(page.locator("#list .row p").allTextContents())
                .containsExactlyElementsOf(
                        IntStream.range(0, 60).mapToObj(i -> "pagedword " + i).toList()));

        page.fill("#search", "");
        Wait.untilAsserted(
                () -> assertThat(page.locator("#list .row b").allTextContents()).containsExactly("pagedword 0"));
    }

    @Test
    void filtersAndTheQueryAreInTheAddressAndCanBeCleared() {
        in("/filter/a", 11, "2025-03-01").turn("filterword done", "Fine").write(folder);
        Threads.fail(in("/filter/a", 12, "2025-03-02").start().user("filterword failed"), "No")
                .write(folder);
        in("/filter/a", 13, "2025-03-03").start().user("filterword running").write(folder);
        in("/filter/b", 14, "2025-03-02").turn("filterword other", "Fine").write(folder);
        awaitApi("/api/search?q=filterword", "\"total\":4");
        page.navigate(url);
        page.click("#filters summary");
        page.waitForSelector(
                "#folders option[value='/filter/a']",
                new Page.WaitForSelectorOptions().setState(WaitForSelectorState.ATTACHED));
        page.fill("[name=folder]", "/filter/a");
        page.check("[name=status][value=running]");
        page.check("[name=status][value=errored]");
        awaitTexts("#list b", "filterword running", "filterword failed");
        assertThat(texts("#list .row").get(0)).contains("Mar 3, 2025", "filter/a");
        page.fill("[name=from]", "2025-03-01");
        page.fill("[name=to]", "2025-03-02");
        awaitTexts("#list b", "filterword failed");
        page.fill("#search", "filterword");
        awaitText("#list", "1 hit");

        page.reload();
        awaitText("#list", "1 hit", "filterword failed");
        assertThat(page.inputValue("#search")).isEqualTo("filterword");
        assertThat(texts("nav .chip"))
                .containsExactlyInAnyOrder(
                        "status: running, errored", "from: 2025-03-01", "to: 2025-03-02", "folder: /filter/a");
        at("nav .chip", "status").click();
        awaitText("#list", "2 hits");
        assertThat(page.isChecked("[name=status][value=running]")).isFalse();
        link("Clear all").click();
        awaitText("#list", "4 hits");
    }

    @Test
    void newResultsStartAtTheTopAndEscapeClearsThem() {
        Script rollout = Script.legacy(20);
        IntStream.range(0, 40).forEach(i -> rollout.turn("topword", "Another"));
        rollout.write(folder);
        awaitApi("/api/search?q=another", "\"total\":40");
        page.navigate(url + "/?q=topword");
        awaitText("#list", "40 hits");
        page.locator("#list .row").last().scrollIntoViewIfNeeded();
        page.fill("#search", "another");
        awaitText("#list mark", "Another");
        assertThat(isSeen(page.locator("#list .total"))).isTrue();
        page.keyboard().press("Escape");
        awaitText("#list", "80 messages");
        assertThat(page.locator("#list mark").count()).isZero();
        assertThat(page.url()).doesNotContain("q=");
    }

    @Test
    void aRunningSubAgentOfAnOldParentStaysOnTopUnderItThroughThreePages() {
        Script parent = in("/old", 30, "2024-01-01").turns("old parent");
        parent.write(folder);
        IntStream.range(0, 250)
                .forEach(i ->
                        in("/many", 1000 + i, "2025-06-01").turns("one of many").write(folder));
        Threads.startingAt(
                        Instant.parse("2026-11-01T00:00:00Z"),
                        31,
                        "{'parent_thread_id':'%s','agent_nickname':'Volta'}".formatted(parent.id))
                .start("own")
                .user("young child")
                .write(folder);
        awaitApi("/api/threads?folder=/many", "\"total\":250");
        awaitApi("/api/threads/" + parent.id, "old parent");
        page.navigate(url);
        Locator rows = page.locator("#list .row");
        for (int pages = 1; pages <= 3; pages++) {
            int least = Math.min(252, 100 * pages);
            Wait.untilAsserted(() -> {
                assertThat(rows.count()).isGreaterThanOrEqualTo(least);
                assertThat(texts("#list b"))
                        .startsWith("old parent", "young child")
                        .containsOnlyOnce("old parent");
            });
            assertThat(texts("#list .row.child").get(0)).contains("sub-agent Volta", "running");
            if (pages < 3) {
                at("button", "More threads").click();
            }
        }
        page.navigate(url + "/?status=running");
        awaitText("#list", "young child sub-agent of old parent");
    }

    @Test
    void usageHasTotalsTheBrowsersDaysAndTheFiltersAndLeadsToThreads() {
        // In Tokyo this is on the next day.
        Script evening = Threads.startingAt(Instant.parse("2025-09-01T20:00:00Z"), 40, "{'cwd':'/spend/a'}")
                .line("turn_context", "{'model':'gpt-5'}");
        evening.start().user("big spender").tokens(2_000_000_000).complete().write(folder);
        in("/spend/a", 41, "2025-09-05")
                .line("turn_context", "{'model':'gpt-5'}")
                .start()
                .user("small spender")
                .tokens(1000)
                .complete()
                .write(folder);
        in("/spend/b", 42, "2025-09-02").turns("elsewhere").write(folder);
        page.navigate(url + "/?folder=/spend/a#/usage");
        awaitTexts("tbody th", "Total", "2025-09-05", "2025-09-02");
        awaitTexts(".sum tr", "Total 1,000,000,500 1,000,000,500 200,000,100 2,200,001,100 $3,375.00");
        evening.start().user("again").tokens(1000).complete().append(folder);
        awaitText(".sum", "200,000,200");

        page.setViewportSize(390, 800);
        assertNothingIsTooWide();
        assertThat(isSeen(at(".sum td", "$3,375.00"))).isTrue();
        link("2025-09-02").click();
        awaitTexts("tbody th", "Total", "big spender");
        link("big spender").click();
        awaitText(".message", "again");
    }

    @Test
    void theKeyboardAloneOpensAThreadAndACall() {
        Threads.command(in("/keys", 50, "2025-02-01").start().user("by keys"), "c", "make", 2, "no rule")
                .complete()
                .write(folder);
        page.navigate(url + "/?folder=/keys");
        awaitTexts("#list b", "by keys");
        page.keyboard().press("j");
        awaitText(".turn", "Turn 1");
        for (int presses = 0; page.locator("summary:focus").count() == 0; presses++) {
            assertThat(presses).isLessThan(4);
            page.keyboard().press("Tab");
        }
        page.keyboard().press("Enter");
        awaitText("pre", "no rule");
        page.keyboard().press("o");
        awaitText(".outline a:focus", "by keys");
        page.keyboard().press("Enter");
        awaitText(".linked:focus", "by keys");
    }
}
