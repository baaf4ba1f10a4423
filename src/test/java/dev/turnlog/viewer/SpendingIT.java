package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** The page of tokens and cost. */
class SpendingIT extends Browsing {
    private static Script begun(String time, int number, String header) {
        return Threads.startingAt(Instant.parse(time), number, header);
    }

    private static Script spend(Script rollout, String model, long tokens) {
        return rollout.line("turn_context", "{'model':'%s'}".formatted(model))
                .start()
                .user("thread " + rollout.id.substring(34))
                .tokens(tokens)
                .complete();
    }

    @Test
    void aModelHasItsOwnSpendingAndTheTableSortsAndNamesWhatHasNoPrice() {
        spend(
                        spend(
                                spend(begun("2026-01-02T03:00:00Z", 1, "{'cwd':'/models'}"), "gpt-5-mini", 1000),
                                "home-made",
                                50_000),
                        "gpt-5",
                        20_000)
                .write(folder);

        page.navigate(url + "/?folder=/models#/usage/model");
        awaitTexts("tbody th", "Total", "home-made", "gpt-5", "gpt-5-mini");
        awaitText("#chart", "no price: home-made.");
        assertThat(texts(".sum [title='total tokens']")).containsExactly("78,100");
        at("thead button", "estimated cost").press("Enter");
        awaitTexts("tbody th", "Total", "gpt-5", "gpt-5-mini", "home-made");
        page.keyboard().press("Enter");
        awaitTexts("tbody th", "Total", "home-made", "gpt-5-mini", "gpt-5");
        page.setViewportSize(390, 800);
        at("thead button", "model").click();
        page.reload();
        awaitTexts("tbody th", "Total", "gpt-5", "gpt-5-mini", "home-made");
        assertNothingIsTooWide();

        page.navigate(url + "/?folder=/models&model=gpt-5-mini#/usage");
        awaitTexts(".sum tr", "Total 500 500 100 1,100 <$0.01");
    }

    @Test
    void aRepositorysRowLeadsToItsThreadsHoweverTheRangeSpellsIt() {
        String header = "{'cwd':'/spelt','git':{'repository_url':'%s'}}";
        spend(begun("2026-02-01T03:00:00Z", 11, header.formatted("git@example.com:acme/shop.git")), "gpt-5", 1000)
                .write(folder);
        spend(begun("2026-03-01T03:00:00Z", 12, header.formatted("https://example.com/acme/shop")), "gpt-5", 100)
                .write(folder);

        page.navigate(url + "/?folder=/spelt#/usage/repository");
        awaitText(".sum", "110");
        at("tbody a", "example.com:acme/shop.git").click();
        awaitTexts("tbody th", "Total", "thread 11", "thread 12");
        page.click("#filters summary");
        page.fill("[name=from]", "2026-02-15");
        awaitTexts("tbody th", "Total", "thread 12");
    }

    @Test
    void aDayWhoseMidnightIsSkippedEndsAtTheNextAndAnUnknownZoneGoesByItsOffset() {
        spend(begun("2026-09-06T15:00:00Z", 21, "{'cwd':'/chile'}"), "gpt-5", 1000)
                .write(folder);
        spend(begun("2026-09-07T03:20:00Z", 22, "{'cwd':'/chile'}"), "gpt-5", 1000)
                .write(folder);
        openIn("America/Santiago");

        page.navigate(url + "/?folder=/chile#/usage");
        awaitTexts("tbody th", "Total", "2026-09-07", "2026-09-06");
        page.navigate(url + "/?folder=/chile&to=2026-09-06#/usage");
        awaitTexts("tbody th", "Total", "2026-09-06");

        page.addInitScript("Intl.DateTimeFormat.prototype.resolvedOptions = () => ({timeZone: 'America/Newtown'})");
        page.reload();
        awaitText("#chart", "2026-09-06", "does not know your time zone, so all days are those of -0");
    }

    @Test
    void backComesToThePlaceInTheTable() {
        Script daily = begun("2025-01-01T03:00:00Z", 31, "{'cwd':'/daily'}");
        for (int day = 0; day < 90; day++) {
            spend(daily, "gpt-5", 1000).now = daily.now.plus(Duration.ofDays(1));
        }
        daily.write(folder);
        page.navigate(url + "/?folder=/daily#/usage");
        link("2025-01-20").focus();
        settle();
        double top = top(link("2025-01-20"));

        page.keyboard().press("Enter");
        awaitTexts("tbody th", "Total", "thread 31");
        page.goBack();
        Wait.untilAsserted(() -> assertThat(top(link("2025-01-20"))).isEqualTo(top));
    }
}
