package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.RequestOptions;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** The viewer in real Chromium, under {@code turnlog run} on its embedded broker. Each class has a server of its own. */
@Tag("browser")
abstract class Browsing {
    static Launcher.Running run;
    static String url;
    static String signInLink;
    private static Playwright playwright;
    private static Browser browser;

    @TempDir
    static Path folder;

    BrowserContext context;
    Page page;
    private final List<String> errors = new ArrayList<>();

    @BeforeAll
    static void start() throws IOException {
        run = new Launcher(folder)
                .start(
                        "run",
                        "--codex-home",
                        folder,
                        "--claude-home",
                        Files.createDirectory(folder.resolve("projects")).getParent(),
                        "--snapshots",
                        Files.createDirectory(snapshots()),
                        "--port",
                        0);
        playwright = Playwright.create(
                new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
        Path chromium = Arrays.stream(System.getenv("PATH").split(":"))
                .map(bin -> Path.of(bin, "chromium"))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseThrow();
        browser = playwright.chromium().launch(new BrowserType.LaunchOptions().setExecutablePath(chromium));
        url = urlOf(run);
        signInLink = run.err().replaceAll("(?s).*(http://\\S+).*", "$1");
    }

    static Path snapshots() {
        return folder.resolve("snapshots");
    }

    static String urlOf(Launcher.Running server) {
        return server.awaitErr("http://").err().replaceAll("(?s).*(http://[\\d.:]+).*", "$1");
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
        openIn("Asia/Tokyo");
    }

    void openIn(String timeZone) {
        if (context != null) {
            context.close();
        }
        context = browser.newContext(new Browser.NewContextOptions()
                .setViewportSize(1280, 800)
                .setLocale("en-US")
                .setTimezoneId(timeZone));
        context.setDefaultTimeout(Wait.LIMIT.toMillis());
        context.onWebError(error -> errors.add(error.error()));
        context.onDialog(dialog -> errors.add("a dialog opened"));
        context.onRequest(request -> {
            if (!request.url().replace("blob:", "").startsWith("http://127.0.0.1:")) {
                errors.add("fetched " + request.url());
            }
        });
        page = context.newPage();
        page.navigate(signInLink);
        page.waitForURL(url + "/");
        page.navigate("about:blank");
    }

    @AfterEach
    void close() {
        context.close();
        assertThat(errors).isEmpty();
    }

    void show(Script rollout) {
        rollout.write(folder);
        page.navigate(url + "/#/thread/" + rollout.id);
    }

    /** Waits until a route's answer has a text. */
    void awaitApi(String path, String text) {
        Wait.untilAsserted(() -> assertThat(page.request()
                        .get(
                                url + path,
                                RequestOptions.create()
                                        .setHeader("Authorization", "Bearer " + signInLink.replaceFirst(".*=", "")))
                        .text())
                .contains(text));
    }

    Locator at(String selector, String text) {
        return page.locator(selector + ":visible", new Page.LocatorOptions().setHasText(text))
                .first();
    }

    Locator link(String name) {
        return page.getByRole(
                        AriaRole.LINK, new Page.GetByRoleOptions().setName(name).setExact(true))
                .first();
    }

    /** The texts as they are shown, with each run of white space as one space. */
    List<String> texts(String selector) {
        return page.locator(selector).allInnerTexts().stream()
                .map(text -> text.replaceAll("\\s+", " ").strip())
                .toList();
    }

    void awaitText(String selector, String... parts) {
        Wait.untilAsserted(() -> assertThat(String.join(" ", texts(selector))).contains(parts));
    }

    void awaitTexts(String selector, String... all) {
        Wait.untilAsserted(() -> assertThat(texts(selector)).containsExactly(all));
    }

    void openAllFolds() {
        while (page.locator("main details:not([open])").count() > 0) {
            page.evaluate("document.querySelectorAll('main details').forEach(fold => fold.open = true)");
            settle();
        }
    }

    /** Waits for a text inside a fold, which may itself be yet to come. */
    void awaitUnfolded(String selector, String... parts) {
        Wait.untilAsserted(() -> {
            openAllFolds();
            assertThat(String.join(" ", texts(selector))).contains(parts);
        });
    }

    /** Lets the page lay itself out and answer what has happened so far. */
    void settle() {
        page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
    }

    static double top(Locator element) {
        return element.boundingBox().y;
    }

    /** Whether a reader sees its first line: nothing covers that, and no box has scrolled it away. */
    static boolean isSeen(Locator element) {
        return (Boolean) element.evaluate("""
                element => {
                  const box = element.getClientRects()[0];
                  return element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + Math.min(box.height / 2, 20)));
                }""");
    }

    void awaitSeen(Locator element) {
        Wait.untilAsserted(
                () -> assertThat(isSeen(element)).as("%s is seen", element).isTrue());
    }

    void assertNothingIsTooWide() {
        assertThat(page.evaluate("""
                [...document.querySelectorAll('html, main, .top, .page, .scroll, pre, td, th, .row')]
                  .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.outerHTML.slice(0, 200))""")).isEqualTo(List.of());
    }
}
