package dev.turnlog.rules.turn;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.View;
import dev.turnlog.records.Input;
import dev.turnlog.records.Topic;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.streams.engine.Engine;
import dev.turnlog.streams.engine.MemoryStore;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SeveralOutputsTest {
    private static final String LONG = "é".repeat(9000);

    private final Script rollout = Script.paginated(1).start();

    private static Map<String, String> outputs(Export export) {
        var outputs = new HashMap<String, String>();
        for (JsonNode message : export.lines("message")) {
            message.path("parts")
                    .valueStream()
                    .filter(part -> part.hasNonNull("output"))
                    .forEach(part -> outputs.put(
                            part.path("callId").asText(), part.path("output").asText()));
        }
        return outputs;
    }

    /** Three such calls fill a page. */
    private Script fill(int pages) {
        for (int i = 0; i < 3 * pages; i++) {
            rollout.call("fill" + rollout.lines.size(), "x".repeat(8192));
        }
        return rollout;
    }

    private List<String> retained(List<Input> ranges) {
        var store = new MemoryStore();
        ranges.forEach(new Engine(store, new Output(), ReplyPattern.NONE)::accept);
        var keys = new ArrayList<String>();
        store.scan(rollout.id + "/retained/", rollout.id + "/retained0", (key, value) -> keys.add(key));
        return keys;
    }

    @Test
    void theyAreJoinedAcrossInnerCallsOtherCallsAndTurns() {
        rollout.script("c")
                .event("{'type':'exec_command_end','call_id':'exec-1','command':'ls','aggregated_output':'out'}")
                .result("c", "one")
                .tool("wait", "waited")
                .result("c", "")
                .say("A")
                .complete();
        Export export = Rules.of(rollout.start().tool("d", "D").result("c", "three"));
        assertThat(export.parts(0)).containsExactly("tool c=one\n\nthree", "tool wait=waited", "text A");
        assertThat(export.message(0).at("/parts/0/children/0/output").asText()).isEqualTo("out");
        assertThat(export.notes()).isEmpty();
    }

    @Test
    void longOutputsAreJoinedAcrossFullPages() {
        String huge = "0123456789".repeat(120_000);
        rollout.script("c").result("c", LONG);
        fill(2).script("d").result("d", LONG).result("c", huge);
        fill(3).result("d", "two").result("c", "three");
        Export export = Rules.of(rollout);
        assertThat(outputs(export)).isEqualTo(Map.of("c", LONG + "\n" + huge + "\nthree", "d", LONG + "\ntwo"));
        assertThat(export.parts(0)).hasSize(17);
    }

    @Test
    void aLaterOutputBringsItsImages() {
        rollout.script("c")
                .result("c", "one")
                .say("A")
                .item(
                        "{'type':'custom_tool_call_output','call_id':'c','output':"
                                + "[{'type':'input_text','text':'two'},{'type':'input_image','image_url':'data:image/png;base64,AAAA'}]}");
        Export export = Rules.of(rollout);
        assertThat(export.parts(0)).containsExactly("tool c=one\ntwo", "text A");
        assertThat(export.message(0).at("/parts/0/images/0/mediaType").asText()).isEqualTo("image/png");
    }

    @Test
    void anotherCallIsJoinedWhileItsOutputIsAtHandAndFromThenOn() {
        rollout.tool("a", "one")
                .tool("b", LONG)
                .tool("c", "one")
                .result("a", LONG)
                .result("b", "stray b");
        Export export = Rules.of(fill(2).result("a", "three").result("c", "stray c"));
        assertThat(outputs(export)).isEqualTo(Map.of("a", "one\n" + LONG + "\nthree", "b", LONG, "c", "one"));
        assertThat(export.notes()).containsExactly("stray_result: stray b", "stray_result: stray c");
    }

    @Test
    void aCallThatTakesAnEarlierOnesIdGetsTheOutputs() {
        rollout.script("c")
                .result("c", "old")
                .complete()
                .start()
                .tool("c", "one")
                .result("c", "two");
        Export export = Rules.of(rollout);
        assertThat(export.parts(0)).containsExactly("tool c=old");
        assertThat(export.parts(1)).containsExactly("tool c=one\ntwo");
    }

    @Test
    void anOutputForAnUndoneCallIsANote() {
        Export export = Rules.of(
                rollout.script("c").result("c", "one").complete().rollBack(1).result("c", "two"));
        assertThat(export.texts()).isEmpty();
        assertThat(export.notes()).endsWith("stray_result: two");
    }

    @Test
    void aSummaryIsStillTakenBackAfterAJoin() {
        rollout.script("c").result("c", "one").item("assistant", "Summary").result("c", "two");
        assertThat(Rules.of(rollout.line("compacted", "{'message':'Summary'}")).parts(0))
                .containsExactly("tool c=one\ntwo");
    }

    @Test
    void theWindowHoldsEightScriptsAndTheStoreNoMore() {
        for (int i = 0; i < 20; i++) {
            rollout.script("c" + i).result("c" + i, LONG + i);
        }
        Export export = Rules.of(rollout.result("c11", "out").result("c12", "in"));
        assertThat(outputs(export)).containsEntry("c11", LONG + 11).containsEntry("c12", LONG + "12\nin");
        assertThat(export.notes()).containsExactly("stray_result: out");
        assertThat(retained(Ranges.of(rollout).lineByLine()))
                .hasSize(8)
                .isEqualTo(retained(Ranges.of(rollout).whole()));
    }

    @Test
    void theWindowHoldsEightPagesAndThenNothingIsRetained() {
        rollout.script("c").result("c", LONG);
        fill(9).result("c", "in");
        Export export = Rules.of(fill(1).result("c", "out"));
        assertThat(outputs(export)).isEqualTo(Map.of("c", LONG + "\nin"));
        assertThat(export.notes()).containsExactly("stray_result: out");
        assertThat(retained(Ranges.of(rollout).lineByLine())).isEmpty();
    }

    @Test
    void aHugeOutputIsJoinedButNotAddedTo() {
        String huge = "x".repeat(4 << 20);
        Export export = Rules.of(
                rollout.script("c").result("c", "one").result("c", huge).result("c", "three"));
        assertThat(outputs(export).get("c")).hasSize(4 + huge.length());
        assertThat(export.notes()).containsExactly("stray_result: three");
    }

    @Test
    @Tag("slow")
    void theRewritingOfOneCallIsBoundedAndLosesNothing() {
        rollout.script("c").result("c", "x".repeat(1 << 20));
        for (int i = 0; i < 200; i++) {
            rollout.result("c", "y");
        }
        Output output = Rules.run(rollout, null, "");
        Export export = output.export(rollout.id, View.CANONICAL);
        assertThat(outputs(export).get("c")).hasSize((1 << 20) + 2 * 64);
        assertThat(export.notes()).hasSize(200 - 64);
    }

    @Test
    void manyGrowingOutputsDoNotSwellTheirPage() {
        for (int i = 0; i < 200; i++) {
            rollout.tool("c" + i, "one");
        }
        for (int i = 0; i < 200; i++) {
            rollout.result("c" + i, "x".repeat(8000));
        }
        Output output = Rules.run(rollout, null, "");
        assertThat(outputs(output.export(rollout.id, View.CANONICAL)).values())
                .containsOnly("one\n" + "x".repeat(8000));
        assertThat(output.table(Topic.HISTORY).values()).allMatch(record -> record.length < 100_000);
    }

    @Test
    @Tag("slow")
    void inAnyMixEachOutputIsKeptOnceAndTheSameIsRetained() {
        for (int seed = 0; seed < 20; seed++) {
            var random = new Random(seed);
            rollout.lines.subList(2, rollout.lines.size()).clear();
            int calls = 0;
            int written = 0;
            for (int step = 0; step < 100; step++) {
                switch (calls == 0 ? 0 : random.nextInt(8)) {
                    case 0 -> rollout.script("c" + calls++);
                    case 1 -> fill(random.nextInt(2));
                    case 2 -> (random.nextInt(4) == 0 ? rollout.complete().start() : rollout).say("A");
                    default -> {
                        rollout.result("c" + random.nextInt(calls), "#" + (random.nextInt(3) == 0 ? LONG : ""));
                        written++;
                    }
                }
            }
            Export export = Rules.of(rollout);
            String kept = outputs(export).values() + " " + export.notes();
            assertThat(kept.chars().filter(c -> c == '#').count())
                    .as("seed %d", seed)
                    .isEqualTo(written);
            assertThat(retained(Ranges.of(rollout).lineByLine()))
                    .isEqualTo(retained(Ranges.of(rollout).whole()));
        }
    }
}
