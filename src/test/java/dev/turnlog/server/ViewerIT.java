package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.WebSocketRoute;
import com.microsoft.playwright.options.WaitForSelectorState;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The viewer in real Chromium, under {@code turnlog run} on its embedded broker. */
@Tag("browser")
class ViewerIT {
    private static Launcher.Running run;
    private static Playwright playwright;
    private static Browser browser;
    private static String url;

    @TempDir
    static Path folder;

    private Page page;
    private final List<String> errors = new ArrayList<>();

    @BeforeAll
    static void start() throws IOException {
        run = new Launcher(folder)
                .start(
                        "run",
                        "--codex-home",
                        folder,
                        "--snapshots",
                        Files.createDirectory(folder.resolve("snapshots")),
                        "--port",
                        0)
                .awaitErr("Viewer at");
        url = run.err().replaceAll("(?s).*Viewer at (\\S+).*", "$1");
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        Path chromium = Arrays.stream(System.getenv("PATH").split(":"))
                .map(bin -> Path.of(bin, "chromium"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
        browser = playwright.chromium().launch(new BrowserType.LaunchOptions().setExecutablePath(chromium));
    }

    @AfterAll
    static void stop() {
        try (Launcher.Running running = run) {
            playwright.close();
            assertThat(running.stop()).isZero();
        }
    }

    @BeforeEach
    void open() {
        page = browser.newPage();
        page.setDefaultTimeout(120_000);
        page.onPageError(errors::add);
        page.onDialog(dialog -> errors.add("a dialog opened"));
        page.onRequest(request -> {
            if (!request.url().replace("blob:", "").startsWith(url)) {
                errors.add("fetched " + request.url());
            }
        });
    }

    @AfterEach
    void close() {
        page.close();
        assertThat(errors).isEmpty();
    }

    private void show(Script rollout) {
        rollout.write(folder);
        page.navigate(url + "/#/thread/" + rollout.id);
    }

    private List<String> bubbles() {
        return page.locator(".message .bubble").all().stream()
                .map(bubble -> String.join(" ", bubble.locator(".prose, .plain").allTextContents())
                        .replaceAll("\\s+", " ")
                        .strip())
                .toList();
    }

    private void expect(String... texts) {
        Wait.untilAsserted(() -> assertThat(page.locator(".message").count()).isEqualTo(texts.length));
        Wait.untilAsserted(() -> assertThat(bubbles()).containsExactly(texts));
    }

    @Test
    void aRequestThatTheServerIsTooBusyForIsMadeAgain() {
        var asked = new HashSet<String>();
        page.route(address -> address.contains("/api/"), route -> {
            if (asked.add(route.request().url())) {
                route.fulfill(new Route.FulfillOptions()
                        .setStatus(503)
                        .setHeaders(Map.of("Retry-After", "1"))
                        .setBody("{}"));
            } else {
                route.resume();
            }
        });
        Script rollout = Script.legacy(77).turns("busy");
        rollout.write(folder);
        page.navigate(url + "/");
        Wait.untilAsserted(
                () -> assertThat(page.locator("a[href*='" + rollout.id + "']").count())
                        .isPositive());
        assertThat(asked).isNotEmpty();
    }

    @Test
    void aReloadDuringATurnShowsEverythingOnceAndASavedAnswerTakesItsBubble() {
        Script rollout = Script.legacy(1)
                .start()
                .user("question")
                .say("Earlier answer")
                .line(
                        "inter_agent_communication",
                        "{'author':'/root/helper','recipient':'/root','content':'Sub reply'}")
                .complete()
                .start()
                .user("more")
                .say("Being");
        Saved.of(rollout, "more").with("{'id':'one'}").write(folder.resolve("snapshots"));
        show(rollout);
        page.waitForSelector(".source.live");
        page.reload();
        expect("question", "Earlier answer", "Sub reply", "more", "Being");
        assertThat(page.locator(".reply header").textContent()).contains("assistant", "reply from /root/helper");
        page.evaluate("document.querySelector('.message:last-child').id = 'same'");
        rollout.say("written").complete().append(folder);
        expect("question", "Earlier answer", "Sub reply", "more", "Being written");
        Saved.of(rollout, "more", "Saved").with("{'id':'one'}").write(folder.resolve("snapshots"));
        expect("question", "Earlier answer", "Sub reply", "more", "Saved");
        assertThat(page.locator("#same .source").textContent()).isEqualTo("snapshot");
        page.getByText("Native", new Page.GetByTextOptions().setExact(true)).click();
        expect("question", "Earlier answer", "Sub reply", "more", "Being written");
    }

    @Test
    void repeatedAndRacingFramesAddNoBubbleAndARollbackRemovesItsOwn() {
        var client = new AtomicReference<WebSocketRoute>();
        var types = new HashSet<String>();
        var heldBack = new ArrayList<String>();
        page.routeWebSocket("**/ws", route -> {
            client.set(route);
            route.connectToServer().onMessage(frame -> {
                String type = Script.json(frame.text()).path("type").asText();
                if (types.add(type) && type.equals("session_history_chunk")) {
                    heldBack.add(frame.text());
                    return;
                }
                route.send(frame.text());
                if (!type.equals("auth_result")) {
                    route.send(frame.text());
                }
            });
        });
        Script rollout = Script.legacy(2);
        var texts = new ArrayList<String>();
        IntStream.range(0, 10).forEach(i -> {
            rollout.turns("p" + i);
            texts.addAll(List.of("p" + i, "P" + i));
        });
        rollout.start().user("last").say("One").write(folder);
        page.navigate(url);
        page.locator("a.row[href*='" + rollout.id + "']").click();
        Wait.until(() -> page.locator(".message").count() == 12 && !heldBack.isEmpty());
        rollout.say("Two").append(folder);
        page.getByText("Two").waitFor();
        client.get().send(heldBack.get(0));
        client.get().send(heldBack.get(0));
        expect(Stream.concat(texts.stream(), Stream.of("last", "One Two")).toArray(String[]::new));
        rollout.complete().rollBack(1).append(folder);
        expect(texts.toArray(String[]::new));
        client.get().close();
        page.locator("#offline").waitFor();
        rollout.rollBack(1).turns("new").append(folder);
        expect(Stream.concat(texts.stream().limit(18), Stream.of("new", "NEW")).toArray(String[]::new));
        assertThat(types).contains("session_info", "resume_session_result");
    }

    @Test
    void markupStaysInertInEveryField() {
        String markup = "<img src=x onerror=alert(1)><script>alert(2)</script><i class=planted>x</i>";
        Script rollout = new Script(Script.id(3), false, "{'cwd':'%1$s','forked_from_id':'%1$s'}".formatted(markup))
                .line("turn_context", "{'model':'%s'}".formatted(markup))
                .start()
                .item("developer", markup)
                .user(markup, markup)
                .think(markup)
                .say(markup + "\n\n[a](javascript:alert(3)) [b](data:text/html,x) ![c](" + url
                        + "/remote.png) inertword")
                .item("{'type':'function_call','name':'%1$s','call_id':'c','arguments':'*** Begin Patch\\n+%1$s'}"
                        .formatted(markup))
                .result("c", markup)
                .line("inter_agent_communication", "{'author':'%1$s','content':'%1$s'}".formatted(markup))
                .event(
                        "{'type':'user_message','message':'i','local_images':['%s'],'images':['data:image/svg+xml;base64,PHN2Zy8+']}"
                                .formatted(markup))
                .tokens(10)
                .event("{'type':'error','message':'%s'}".formatted(markup));
        show(rollout);
        page.waitForSelector(".warning.error");
        page.evaluate("document.querySelectorAll('main details').forEach(fold => fold.open = true)");
        page.waitForSelector(".diff .added");
        page.fill("#search", "inertword");
        page.waitForSelector("mark");
        assertThat(page.locator("h1").textContent()).isEqualTo(markup);
        String planted = ".planted, body script, img[src]:not([src^='blob:']), a[href^='javascript'], a[href^='data']";
        assertThat(page.locator(planted).count()).isZero();
        page.navigate(url + "/#/usage/model");
        page.locator("tbody th", new Page.LocatorOptions().setHasText("planted"))
                .waitFor();
        assertThat(page.locator(planted).count()).isZero();
    }

    @Test
    void aSearchTakesTheFiltersAndPages() {
        Script many = Scoped.workingIn("/work/paged", 70).line("turn_context", "{'model':'earlier-model'}");
        IntStream.range(0, 60).forEach(i -> many.turn("pagedword " + i, "Fine"));
        many.line("turn_context", "{'model':'later-model'}")
                .turn("Again", "A pagedword")
                .write(folder);
        show(Script.legacy(71).turn("pagedword elsewhere", "Fine"));
        Wait.until(
                () -> page.request().get(url + "/api/search?q=pagedword").text().contains("\"total\":62"));
        page.fill("#search", "pagedword");
        page.getByText("62 hits").waitFor();

        page.click("#filters summary");
        page.waitForSelector(
                "#models option[value=earlier-model]",
                new Page.WaitForSelectorOptions().setState(WaitForSelectorState.ATTACHED));
        page.fill("[name=usedModel]", "earlier-model");
        page.getByText("61 hits").waitFor();
        page.selectOption("[name=role]", "user");
        page.selectOption("[name=sort]", "oldest");
        Wait.untilAsserted(() ->
                assertThat(page.locator(".row p").allTextContents()).hasSize(50).startsWith("pagedword 0"));
        page.getByText("More hits").click();
        Wait.untilAsserted(() -> assertThat(page.locator(".row p").allTextContents())
                .containsExactlyElementsOf(
                        IntStream.range(0, 60).mapToObj(i -> "pagedword " + i).toList()));

        page.fill("#search", "");
        Wait.untilAsserted(
                () -> assertThat(page.locator(".row b").allTextContents()).containsExactly("pagedword 0"));
    }

    @Test
    void aTokenThatIsNarrowedOrRemovedLeavesNothingOnThePage(@TempDir Path home) throws IOException {
        String tokens = "{\"team\": {\"token\": \"0123456789abcdef\", \"scope\": {\"folders\": [\"%s\"]}}}";
        Path file = Files.writeString(home.resolve("tokens"), tokens.formatted("/work"));
        Script rollout = Script.legacy(1).turns("confidential");
        rollout.write(home);
        Scoped.workingIn("/work/site", 2).turns("harmless").write(home);
        var launcher = new Launcher(home);
        try (Launcher.Running guarded = launcher.start("run", "--codex-home", home, "--port", 0, "--token-file", file)
                        .awaitErr("Viewer at");
                Page tab = browser.newPage()) {
            tab.setDefaultTimeout(120_000);
            tab.onPageError(errors::add);
            tab.navigate(guarded.err().replaceAll("(?s).*Viewer at (\\S+).*", "$1") + "/#/thread/" + rollout.id);
            tab.fill("#login input", "0123456789abcdef");
            tab.click("#login button");
            tab.locator(".message", new Page.LocatorOptions().setHasText("confidential"))
                    .first()
                    .waitFor();
            tab.locator("a.row", new Page.LocatorOptions().setHasText("harmless"))
                    .waitFor();

            Files.writeString(file, tokens.formatted("/work/site"));
            Wait.untilAsserted(
                    () -> assertThat(tab.content()).contains("harmless").doesNotContainIgnoringCase("confidential"));
            Wait.untilAsserted(() ->
                    assertThat(launcher.ok("search", "confidential").out()).contains(rollout.id));

            Files.writeString(file, "{}");
            tab.waitForSelector("#login[open]");
            assertThat(tab.content()).doesNotContain("harmless");
            assertThat(guarded.stop()).isZero();
            assertThat(guarded.err()).contains("Tokens in force: none").doesNotContain("0123456789abcdef");
        }
    }

    @Test
    void aLongThreadLoadsByScrollAndByLink() {
        Script rollout = Script.legacy(4);
        IntStream.range(0, 5000)
                .forEach(i ->
                        rollout.start().user("p" + i, "c" + i).say("Answer").complete());
        show(rollout);
        page.locator(".top").getByText("10,000 messages").waitFor();
        Wait.until(() -> page.locator(".message").count() == 36);
        page.locator(".scroll").press("Home");
        Wait.until(() -> page.locator(".message").count() > 36);
        page.navigate(url + "/#/thread/" + rollout.id + "/canonical/c0");
        assertThat(page.locator(".linked .plain").textContent()).isEqualTo("p0");
        assertThat(page.locator(".message").count()).isEqualTo(10_000);
    }
}
