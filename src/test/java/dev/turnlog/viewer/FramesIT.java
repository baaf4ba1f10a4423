package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.WebSocketRoute;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Whatever the frames are and say, each message is shown once, and as text. */
class FramesIT extends Browsing {
    private void expect(String... messages) {
        Wait.untilAsserted(() -> assertThat(page.locator(".message").all())
                .map(bubble -> String.join(" ", bubble.locator(".prose, .plain").allTextContents())
                        .replaceAll("\\s+", " ")
                        .strip())
                .containsExactly(messages));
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
        Saved.of(rollout, "more").with("{'id':'one'}").write(snapshots());
        show(rollout);
        page.waitForSelector(".source.live");
        page.reload();
        expect("question", "Earlier answer", "Sub reply", "more", "Being");
        awaitText(".reply header", "assistant", "reply from /root/helper");
        page.evaluate("document.querySelector('.message:last-of-type').id = 'same'");
        rollout.say("written").complete().append(folder);
        expect("question", "Earlier answer", "Sub reply", "more", "Being written");
        Saved.of(rollout, "more", "Saved").with("{'id':'one'}").write(snapshots());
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
                if (types.add(type) && type.equals("window")) {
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
        page.locator("#list a.row[href*='" + rollout.id + "']").click();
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
        // The turn lines are fetched after the messages.
        awaitTexts(".turn .error", markup);
        awaitUnfolded(".diff .added", markup);
        page.fill("#search", "inertword");
        page.waitForSelector("mark");
        assertThat(page.locator("main h1").textContent()).isEqualTo(markup);
        String planted = ".planted, body script, img[src]:not([src^='blob:']), a[href^='javascript'], a[href^='data']";
        assertThat(page.locator(planted).count()).isZero();
        page.keyboard().press("Escape");
        page.keyboard().press("o");
        awaitText(".outline", markup);
        assertThat(page.locator(planted).count()).isZero();
        link("Fleet").click();
        awaitText("#failed", markup);
        assertThat(page.locator(planted).count()).isZero();
        page.navigate(url + "/#/usage/model");
        page.locator("tbody th", new Page.LocatorOptions().setHasText("planted"))
                .waitFor();
        assertThat(page.locator(planted).count()).isZero();
    }
}
