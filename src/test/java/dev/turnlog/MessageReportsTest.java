package dev.turnlog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.View;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Faults that other readers of Codex's files have had with messages. The number is the report's in docs/formats.md. */
class MessageReportsTest {
    private final Script rollout = Script.legacy(1);

    @TempDir
    Path folder;

    private Export home(Script... scripts) {
        Arrays.stream(scripts).forEach(script -> script.write(folder.resolve("home")));
        return Rules.ofHome(folder.resolve("home"));
    }

    @Test
    void r12PromptsAreReadFromCompletedItems() {
        assertThat(Rules.of(Script.paginated(1).turns("a")).said()).containsExactly("user: a", "assistant: A");
    }

    private Script withOrdinal(Script script, int line, int ordinal) {
        script.lines.set(
                line,
                (Script.json(new String(script.lines.get(line), UTF_8)).put("ordinal", ordinal) + "\n")
                        .getBytes(UTF_8));
        return script;
    }

    @Test
    void r13LinesThatShareAnOrdinalAllCount() {
        Export export = Rules.of(withOrdinal(withOrdinal(Script.paginated(1).turns("a", "b"), 10, 3), 11, 4));
        assertThat(export.texts()).containsExactly("a", "A", "b", "B");
        assertThat(export.warnings()).isEmpty();
    }

    @Test
    void r14ATurnStartWithARepeatedOrdinalStartsItsTurn() {
        Script script = Script.paginated(1).turns("a").start().user("b");
        assertThat(Rules.of(withOrdinal(script, 8, 7)).thread().path("status").asText())
                .isEqualTo("running");
    }

    @Test
    void r15AnInputInBothSpellingsIsOneMessage() {
        rollout.start()
                .item("user", "a")
                .completed(Script.json("{'type':'UserMessage','content':[{'text':'a'}]}"))
                .userEvent("a", null);
        assertThat(Rules.of(rollout).texts()).containsExactly("a");
    }

    @Test
    void r16EventsAndResponseItemsAreNotBothShown() {
        assertThat(Rules.of(rollout.start().user("a").think("T").say("A")).parts(1))
                .containsExactly("reasoning T", "text A");
    }

    @Test
    void r17InstructionsAreNotTheUsersWords() {
        assertThat(Rules.of(rollout.item("user", "# AGENTS.md instructions for /work\n<INSTRUCTIONS>x</INSTRUCTIONS>")
                                .turns("a"))
                        .texts())
                .containsExactly("a", "A");
    }

    @Test
    void r18AScriptsInnerCallsAreItsChildren() {
        ObjectNode inner =
                Script.json("{'type':'CommandExecution','id':'exec-1','command':['ls'],'aggregated_output':'x'}");
        Export export = Rules.of(rollout.start()
                .item("{'type':'custom_tool_call','name':'exec','call_id':'outer','input':'run()'}")
                .completed(inner)
                .completed(inner.deepCopy().put("id", "outer"))
                .result("outer", "done")
                .complete()
                .completed(inner));
        assertThat(export.parts(0)).containsExactly("tool outer=done");
        assertThat(export.message(0).at("/parts/0/children"))
                .containsExactly(Script.json(
                        "{'type':'tool','callId':'exec-1','name':'exec_command','namespace':null,'status':'ok','exitCode':null,"
                                + "'durationMs':null,'files':[],'input':'[\\\"ls\\\"]','output':'x'}"));
        assertThat(export.notes()).containsExactly("stray_result: exec_command [\"ls\"]\nx");
    }

    @Test
    void r19AStuckTurnHidesNoLaterOne() {
        assertThat(Rules.of(rollout.start().user("a").say("A").turns("b")).field("status"))
                .containsExactly("-", "abandoned", "-", "completed");
    }

    @Test
    void r20AnUndoneTurnDoesNotReturnThroughTheMerge() {
        assertThat(Rules.of(rollout.turns("a", "undone").rollBack(1).turns("c"), Saved.of(rollout, "c", "C"))
                        .texts())
                .containsExactly("a", "A", "c", "C");
    }

    @Test
    void r21ARollbackCountsTurnsWhateverPromptsTheyHave() {
        rollout.turns("a")
                .start()
                .user("b")
                .say("B")
                .user("steer")
                .say("S")
                .complete()
                .start()
                .say("No prompt")
                .complete();
        assertThat(Rules.of(rollout.rollBack(1)).texts()).containsExactly("a", "A", "b", "B", "steer", "S");
        assertThat(Rules.of(rollout.rollBack(1)).texts()).containsExactly("a", "A");
    }

    @Test
    void r22AChainIsFollowedAndCutAndAMissingBaseIsFlagged() {
        Script first = Script.paginated(1).turns("a");
        Script second = Script.continuing(first.id, first, "{}").reverted(2).turns("b");
        Script third = Script.continuing(first.id, second, "{}").reverted(3).turns("c");
        Export broken = home(second.turns("left"), third);
        assertThat(broken.texts()).containsExactly("b", "B", "c", "C");
        assertThat(broken.warnings()).containsExactly("missing_lines");
        Export whole = home(first.turns("discarded"));
        assertThat(whole.texts()).containsExactly("a", "A", "b", "B", "c", "C");
        assertThat(whole.warnings()).isEmpty();
        assertThat(whole.inputTokens()).isEqualTo(500);
    }

    @Test
    void r23TheFirstHeaderNamesTheThread() {
        Script child = Script.copying(2, rollout.turns("a"), "{'forked_from_id':'%s'}".formatted(rollout.id), true)
                .turns("b");
        Export all = home(rollout.turns("later"), child);
        assertThat(all.only(rollout.id).texts()).containsExactly("a", "A", "later", "LATER");
        assertThat(all.only(child.id).texts()).containsExactly("a", "A", "b", "B");
        assertThat(all.only(child.id).thread().path("forkedFrom").asText()).isEqualTo(rollout.id);
        assertThat(all.only(child.id).lines("message").stream()
                        .map(m -> m.at("/usage/inputTokens").asInt()))
                .containsExactly(0, 0, 0, 100);
    }

    @Test
    void r24ASubAgentDoesNotCountItsParentsWorkEvenWithoutItsFile() {
        Script child = Script.copying(
                        2,
                        rollout.turns("a"),
                        "{'forked_from_id':'%1$s','parent_thread_id':'%1$s'}".formatted(rollout.id),
                        true)
                .turns("task");
        Export alone = home(child);
        assertThat(alone.texts()).containsExactly("task", "TASK");
        assertThat(alone.inputTokens()).isEqualTo(100);
        assertThat(alone.thread().path("parentThreadId").asText()).isEqualTo(rollout.id);
        assertThat(home(rollout).only(child.id)).isEqualTo(alone);
    }

    @Test
    void r25UsageSumsToTheTrueTotalOverManyChildrenWithEqualCounts() {
        rollout.turns("a", "b");
        String spawn = "{'source':{'subagent':{'thread_spawn':{'parent_thread_id':'%s'}}}}".formatted(rollout.id);
        IntStream.range(2, 22)
                .forEach(n ->
                        Script.copying(n, rollout, spawn, false).turns("task").write(folder.resolve("home")));
        assertThat(home(rollout).lines("thread").stream()
                        .mapToLong(thread -> thread.at("/usage/inputTokens").asLong())
                        .sum())
                .isEqualTo(200 + 20 * 100);
    }

    @Test
    void r26ARepeatedTokenCountCountsOnce() {
        assertThat(Rules.of(rollout.start()
                                .tokenCount(100, 100)
                                .tokenCount(100, 100)
                                .start()
                                .tokenCount(100, 100)
                                .tokenCount(200, 100))
                        .inputTokens())
                .isEqualTo(200);
    }

    @Test
    void r27AnAnswerWithAnotherIdIsMatchedByItsTurnAndRepeatsSurvive() {
        var saved = new Saved(rollout.turn("a", "Same").turn("b", "Same").id)
                .add("user", "a", "{}")
                .add("assistant", "Same", "{'id':'msg_1'}")
                .add("user", "b", "{}")
                .add("assistant", "Same", "{'id':'item-2'}");
        assertThat(Rules.of(rollout, saved).field("turnId")).containsExactly("t1", "t1", "t2", "t2");
    }

    @Test
    void r28AnInjectedMessageShiftsNoAlignment() {
        rollout.turns("a").item("user", "Injected").turns("hidden", "b");
        assertThat(Rules.of(rollout, Saved.of(rollout, "a", "A", "b", "B")).field("turnId"))
                .containsExactly("t1", "t1", "t3", "t3");
    }

    @Test
    void r29ItemsWithoutIdsGetTheSameIdsEveryTime() {
        rollout.user("a").item("{'type':'web_search_call'}").line("inter_agent_communication", "{'content':'R'}");
        Export first = Rules.of(rollout);
        assertThat(Rules.of(rollout.user("b")).lines("message").subList(0, 3))
                .extracting(m -> m.path("id").asText() + m.findValuesAsText("callId") + m.path("text"))
                .isEqualTo(first.lines("message").stream()
                        .map(m -> m.path("id").asText() + m.findValuesAsText("callId") + m.path("text"))
                        .toList());
    }

    @Test
    void r30TurnsNewerThanTheSnapshotAreCountedAndInTheNativeView() {
        Output output = Rules.run(rollout.turns("a", "b", "c"), Saved.of(rollout, "a", "A"), "");
        assertThat(output.export(rollout.id, View.CANONICAL).merge()).endsWith("unsaved=4");
        assertThat(output.export(rollout.id, View.CANONICAL).warnings()).containsExactly("snapshot_behind");
        assertThat(output.export(rollout.id, View.NATIVE).texts()).containsExactly("a", "A", "b", "B", "c", "C");
    }
}
