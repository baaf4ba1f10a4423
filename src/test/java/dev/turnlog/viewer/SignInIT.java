package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The viewer under {@code serve}, with a token that is limited to a folder. */
class SignInIT extends Browsing {
    private static final String TOKEN = "0123456789abcdef";

    private Pipeline pipeline;
    private Launcher.Running server;
    private Path tokens;

    private void allow(String cwd) throws IOException {
        Files.writeString(
                tokens, "{\"team\": {\"token\": \"%s\", \"scope\": {\"folders\": [\"%s\"]}}}".formatted(TOKEN, cwd));
    }

    private static Script in(String cwd, int number) {
        return Threads.startingAt(
                Instant.now(),
                number,
                "{'cwd':'%s','parent_thread_id':%s}".formatted(cwd, number == 3 ? "'" + Script.id(1) + "'" : null));
    }

    @BeforeEach
    void serve(@TempDir Path own) throws IOException {
        pipeline = new Pipeline(own);
        in("/work/app", 1).turns("confidential").write(pipeline.home);
        in("/work/site", 2).start("t").user("harmless").write(pipeline.home);
        Threads.fail(in("/other", 3).start("t").user("foreign"), "foreign error")
                .start("u")
                .tokens(5000)
                .write(pipeline.home);
        pipeline.backfill();
        tokens = own.resolve("tokens");
        allow("/work");
        server = new Launcher(own).start(pipeline.with("serve", "--port", 0, "--token-file", tokens));
        page.navigate(urlOf(server) + "/#/thread/" + Script.id(1));
    }

    @AfterEach
    void stopServing() {
        server.close();
        pipeline.close();
    }

    private void signIn(String token) {
        page.waitForSelector("#login input:focus");
        page.keyboard().type(token);
        page.keyboard().press("Enter");
    }

    @Test
    void aWrongTokenIsNamedAndOneSignInServesAllTabsUntilItsEnd() {
        signIn("not-the-right-token");
        awaitText("#login", "does not accept this token");
        page.keyboard().press("Escape");
        page.keyboard().press("Escape");
        assertThat(texts("body").get(0)).contains("needs a token").doesNotContain("Loading");
        page.fill("#login input", " " + TOKEN + " ");
        page.keyboard().press("Enter");
        at(".turn", "Turn 1").waitFor();
        awaitText("main", "CONFIDENTIAL");
        assertThat(page.content()).doesNotContain("foreign", "Sub-agents");

        Page first = page;
        page = context.newPage();
        page.navigate(urlOf(server));
        awaitText(
                "main",
                "Working: 1",
                "harmless",
                "There is no failed turn",
                "110 tokens",
                "need a token for all threads");
        assertThat(page.content()).doesNotContain("foreign");

        at("button", "Sign out").click();
        first.waitForSelector("#login:visible");
        page.waitForSelector("#login:visible");
        awaitText("#login", "You have signed out");
        assertThat(first.content() + page.content()).doesNotContainIgnoringCase("confidential");
    }

    @Test
    void aTokenThatIsNarrowedOrRemovedLeavesNothingOnThePage() throws IOException {
        signIn(TOKEN);
        at(".turn", "Turn 1").waitFor();
        page.keyboard().press("o");
        awaitText("#list", "harmless", "confidential");

        allow("/work/site");
        Wait.untilAsserted(
                () -> assertThat(page.content()).contains("harmless").doesNotContainIgnoringCase("confidential"));

        Files.writeString(tokens, "{}");
        at("#login", "no longer accepts your token").waitFor();
        assertThat(page.content()).doesNotContain("harmless");
        assertThat(server.stop()).isZero();
        assertThat(server.err()).contains("Tokens in force: none").doesNotContain(TOKEN);
    }

    @Test
    void thePrintedLinkSignsInATabThatAsksForATokenAndLeavesNoTokenInTheAddress() {
        in("/work/app", 9).turns("behind the link").write(folder);
        page.navigate(url);
        page.locator("#sign-out").click();
        page.locator("#login input").waitFor();
        page.navigate(signInLink);
        page.getByText("behind the link").first().waitFor();
        assertThat(page.url()).isEqualTo(url + "/");
    }
}
