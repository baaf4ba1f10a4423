package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.microsoft.playwright.Locator;
import dev.turnlog.support.Json;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A thread that cc-web has saved, or saves while it is read. */
class SavedThreadIT extends Browsing {
    private static final String PNG =
            "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

    /** As cc-web saves it: under an id of its own, in a shell, and cut. */
    private static ObjectNode saved(int number, String command, String output) {
        ObjectNode call = Json.object()
                .put("name", "CommandExecution")
                .put("id", "item_" + number)
                .put("result", output.substring(0, Math.min(2000, output.length())));
        call.putObject("input").put("command", "/bin/bash -lc '" + command + "'");
        return call;
    }

    private static void save(Script rollout, String prompt, String answer, ObjectNode... calls) {
        ObjectNode fields = Json.object();
        fields.putArray("toolCalls").addAll(List.of(calls));
        Saved.of(rollout, prompt)
                .add("assistant", answer, fields.toString())
                .with("{'id':'web-%s'}".formatted(rollout.id))
                .write(snapshots());
    }

    @Test
    void anOutputThatWasCutSaysSoAndLeadsToTheWholeAndAToolHasItsImage() {
        String output = Threads.lines("test", 300) + "\nFAILED at the end";
        Script rollout = Threads.command(Script.legacy(1).start().user("run"), "a", "make test", 1, output)
                .item("{'type':'function_call','name':'mcp__browser__screenshot','call_id':'b','arguments':'{}'}")
                .item("{'type':'function_call_output','call_id':'b','output':[{'type':'input_image','image_url':'%s'}]}"
                        .formatted(PNG))
                .say("Ran")
                .complete();
        save(
                rollout,
                "run",
                "Ran",
                saved(1, "make test", output),
                saved(2, "unknown to the rollout", "x".repeat(3000)),
                Script.json(
                        "{'name':'McpToolCall','id':'item_3','input':{'server':'browser','tool':'screenshot'},'result':'taken'}"));
        show(rollout);
        page.waitForSelector(".message:not(.user) .source.snapshot");

        awaitUnfolded(".message", "cc-web saved only the first 2,000 characters. Show all");
        page.waitForSelector(".picture img[src]");
        at("button", "Show all").click();
        awaitText("pre", "FAILED at the end");
        assertThat(texts(".payload > .facts:visible")).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"p:text-is('Late 3')", "summary:has-text('make b')"})
    void aSnapshotKeepsACallOpenAndWhatIsReadInPlace(String read) {
        Function<String, String> paragraphs =
                label -> IntStream.range(0, 40).mapToObj(i -> label + " " + i).collect(Collectors.joining("\n\n"));
        String output = Threads.lines("out", 300);
        Script rollout = Script.legacy(read.length()).start().user("work").say(paragraphs.apply("Early"));
        IntStream.range(0, 20).forEach(i -> Threads.command(rollout, "a" + i, "make a" + i, 0, ""));
        Threads.command(rollout, "b", "make b", 0, output)
                .say(paragraphs.apply("Late"))
                .complete()
                .turn("next", Threads.lines("More", 80));
        show(rollout);
        // The outline adds a line of buttons to the header.
        awaitText(".turn", "completed");
        at("summary", "make b").click();
        Locator place = page.locator(read);
        place.evaluate("element => element.scrollIntoView()");
        settle();
        double top = top(place);

        var calls = new ArrayList<ObjectNode>();
        IntStream.range(0, 20).forEach(i -> calls.add(saved(i, "make a" + i, "")));
        calls.add(saved(20, "make b", output));
        ObjectNode fields = Json.object();
        fields.putArray("toolCalls").addAll(calls);
        Saved.of(rollout, "work")
                .add("assistant", paragraphs.apply("Early") + "\n\n" + paragraphs.apply("Late"), fields.toString())
                .add("user", "next", "{}")
                .add("assistant", Threads.lines("More", 80), "{}")
                .with("{'id':'web-%s'}".formatted(rollout.id))
                .write(snapshots());

        page.waitForSelector(".source.snapshot");
        settle();
        assertThat(top(place)).isCloseTo(top, within(2.0));
        assertThat(texts("details[open] > summary")).singleElement().asString().contains("make b");
    }

    @Test
    void aTurnsLineStandsAfterAnAnswerThatOnlyTheSnapshotHas() {
        Script rollout = Script.legacy(3).start().user("ask").complete();
        save(rollout, "ask", "Only saved");
        show(rollout);

        awaitText(".scroll", "Only saved Turn 1");
    }

    @Test
    void aTurnIsNotCalledCompletedWhileItsAnswerIsOnItsWay() {
        // The socket falls behind from the first frame that tells of the answer or of the turn's end.
        var isLate = new AtomicBoolean();
        page.routeWebSocket(
                "**/ws",
                route -> route.connectToServer().onMessage(frame -> {
                    isLate.compareAndSet(
                            false,
                            frame.text().contains("Late answer") || frame.text().contains("completed"));
                    if (!isLate.get() || !frame.text().contains("history_update")) {
                        route.send(frame.text());
                    }
                }));
        Script rollout = Script.legacy(4).start().user("slow socket");
        show(rollout);
        awaitText(".turn", "running");

        rollout.say("Late answer").tokens(1000).complete().append(folder);
        awaitApi("/api/threads/" + rollout.id + "/outline", "completed");
        // A new sub-agent has the page fetch the turns again.
        new Script(Script.id(5), false, "{'parent_thread_id':'%s'}".formatted(rollout.id))
                .start("own")
                .user("helper")
                .write(folder);
        awaitText(".turn", "running", "1.1K tokens");
    }
}
