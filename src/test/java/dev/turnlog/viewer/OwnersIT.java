package dev.turnlog.viewer;

import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OwnersIT extends Browsing {
    @Test
    void ownersAndLabelsAreShownAndFilterAndGroup(@TempDir Path homes) {
        Script.legacy(1).turn("payroll", "Done").write(homes.resolve("kim/payments"));
        Script.legacy(2).turn("login page", "Done").turns("again").write(homes.resolve("<b>lee/web"));
        try (Launcher.Running server = new Launcher(homes)
                .start("run", "--codex-home", homes + "/{owner}/{team}", "--port", 0, "--no-login")) {
            page.navigate(urlOf(server) + "/#/thread/" + Script.id(1));
            awaitText(".top", "owner: kim", "team: payments");
            awaitText("#list", "kim", "<b>lee");

            page.navigate(urlOf(server) + "/#/usage/owner");
            awaitTexts("tbody th", "Total", "<b>lee", "kim");
            link("team").click();
            awaitTexts("tbody th", "Total", "web", "payments");
            page.setViewportSize(360, 700);
            settle();
            assertNothingIsTooWide();
            page.setViewportSize(1280, 800);

            page.click("#filters summary");
            page.fill("[name=owner]", "kim");
            awaitTexts("#list b", "payroll");
            awaitTexts("tbody th", "Total", "payments");
            page.fill("[name=label]", "team=web");
            awaitTexts("#list b");
            page.fill("[name=owner]", "");
            awaitTexts("#list b", "login page");
        }
    }
}
