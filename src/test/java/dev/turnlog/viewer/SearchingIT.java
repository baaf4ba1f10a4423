package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.WebSocketRoute;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The search field and its hits, by keyboard. */
class SearchingIT extends Browsing {
    @Test
    void enterActsOnWhatWasTypedAndALateMatchAppears() {
        Script.legacy(1).turns("about walnuts").write(folder);
        Script.legacy(2).turns("x").turns("unrelated and newer").write(folder);
        awaitApi("/api/search?q=walnuts&role=user", "\"total\":1");
        page.navigate(url + "/?role=user");
        awaitText("#list", "about walnuts", "x");

        page.keyboard().type("/walnuts\n");
        page.waitForSelector("#list a:focus");
        assertThat(texts("#list a:focus mark")).containsExactly("walnuts");

        page.keyboard().type("/hazelnuts");
        awaitText("#list", "Nothing matches");
        Script.legacy(3).turns("about hazelnuts").write(folder);
        awaitText("#list", "1 hit");
    }

    @Test
    void escapeBelongsToAnInputMethodThatIsAtWork() {
        page.navigate(url + "/?q=kept");
        page.focus("#search");
        page.dispatchEvent("#search", "keydown", Map.of("key", "Escape", "isComposing", true));
        assertThat(page.inputValue("#search")).isEqualTo("kept");
        page.keyboard().press("Escape");
        assertThat(page.inputValue("#search")).isEmpty();
    }

    @Test
    void aMarkOutlastsAReloadAndBackAndGoesOnToTheWordsNextPlaces() {
        Script rollout = Script.legacy(4)
                .start()
                .user("go")
                .say("One quince.\n\n" + Threads.lines("Text", 100) + "\n\nA second Quince.");
        Threads.command(rollout, "c", "cat log", 0, Threads.lines("log", 2000) + "\nlast quince")
                .complete()
                .write(folder);
        page.navigate(url + "/?q=quince");
        at("#list a", "One quince").click();
        awaitSeen(at("main p:has(mark)", "One quince"));

        page.reload();
        awaitSeen(at("main p:has(mark)", "One quince"));
        link("Usage").click();
        page.goBack();
        awaitSeen(at("main p:has(mark)", "One quince"));

        for (String place : List.of("p:has(mark):has-text('second')", "pre:has(mark)", "p:has(mark):has-text('One')")) {
            page.keyboard().press("m");
            awaitSeen(page.locator("main " + place + " mark:focus"));
        }
    }

    @Test
    void jGoesPastAPageAndNeitherAReconnectNorBackOnAPhoneLosesThePlace() {
        var socket = new AtomicReference<WebSocketRoute>();
        page.routeWebSocket("**/ws", route -> {
            route.connectToServer();
            socket.set(route);
        });
        IntStream.range(100, 160)
                .forEach(i -> Script.legacy(i).turn("medlar " + i, "Done").write(folder));
        awaitApi("/api/search?q=medlar&role=user", "\"total\":60");
        page.navigate(url + "/?q=medlar&role=user");

        page.locator("#list a").nth(49).focus();
        page.keyboard().press("j");
        page.waitForSelector("#list a:nth-of-type(51)[aria-current]");
        page.waitForResponse("**/api/search?*after=*", () -> socket.get().close());
        settle();
        assertThat(page.locator("#list a").count()).isEqualTo(60);

        page.setViewportSize(390, 800);
        link("← Threads").click();
        Locator hit = page.locator("#list a").nth(55);
        hit.focus();
        settle();
        double top = top(hit);
        page.keyboard().press("Enter");
        page.waitForSelector("main mark");
        page.goBack();
        Wait.untilAsserted(() -> assertThat(top(hit)).isEqualTo(top));
        page.reload();
        Wait.untilAsserted(() -> assertThat(top(hit)).isEqualTo(top));
    }
}
