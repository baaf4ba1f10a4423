package dev.turnlog.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.MessageRow;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Table;
import dev.turnlog.model.TurnRow;
import dev.turnlog.model.View;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When turns and calls begin and end, and what becomes of those whose ids come again. */
class TimesAndRepeatsTest {
    private final Script rollout = Script.paginated(1).start("t1").user("go");

    private List<CallRow> calls() {
        return Rules.run(rollout, null, "").rows(Table.CALLS);
    }

    private TurnRow turn(String id) {
        return Rules.run(rollout, null, "").rows(Table.TURNS).stream()
                .filter(row -> row.turnId().equals(id))
                .findFirst()
                .orElseThrow();
    }

    private Script ended(String turnId, String id, String fields) {
        return rollout.event(
                "{'type':'item_completed','turn_id':'%s','item':{'type':'CommandExecution','id':'%s','command':['ls'],%s}}"
                        .formatted(turnId, id, fields));
    }

    private static Output run(ClaudeScript session) {
        return Rules.run("", 0, Ranges.of(session).lineByLine(), List.of());
    }

    @Test
    void anInnerCallBeganItsDurationBeforeItsLineAndBelongsToTheLatestScript() {
        rollout.script("s").result("s", "done").script("s");
        Instant line = ended("t1", "exec-1", "'exit_code':0,'duration_ms':40").now;
        rollout.event(
                "{'type':'item_completed','turn_id':'t1','started_at_ms':5000,'item':{'type':'CommandExecution','id':'exec-2','command':['ls'],'exit_code':0}}");
        assertThat(calls())
                .filteredOn(call -> call.parentCallId() != null)
                .extracting(CallRow::parentCallId, CallRow::startedAt)
                .containsExactly(tuple("s:2", line.minusMillis(40)), tuple("s:2", Instant.ofEpochMilli(5000)));
    }

    @Test
    void aRepeatedIdIsNumberedWithinItsTurnAlsoWhenThatRunsAgain() {
        rollout.tool("c", "1")
                .complete()
                .start("t2")
                .user("next")
                .tool("c", "2")
                .complete()
                .start("t1")
                .user("again")
                .tool("c", "3")
                .tool("c", "4");
        assertThat(calls())
                .extracting(CallRow::turnId, CallRow::callId, CallRow::output)
                .containsExactlyInAnyOrder(
                        tuple("t1", "c", "1"), tuple("t2", "c", "2"), tuple("t1", "c:2", "3"), tuple("t1", "c:3", "4"));
        assertThat(turn("t1").status()).isEqualTo(MessageStatus.RUNNING);
    }

    @Test
    void anEndGoesToTheCallOfTheTurnThatItNames() {
        rollout.call("c", "ls").complete().start("t2").user("next").call("c", "ls");
        ended("t1", "c", "'exit_code':3");
        assertThat(calls())
                .extracting(CallRow::turnId, CallRow::exitCode)
                .containsExactly(tuple("t1", 3L), tuple("t2", null));
    }

    @Test
    void anEndEventOutranksAnOutputWhicheverComesFirst() {
        rollout.call("a", "ls");
        ended("t1", "a", "'exit_code':0,'duration_ms':7").result("a", "Exit code: 1\nWall time: 2 seconds\nOutput:\n");
        rollout.call("b", "ls").result("b", "Exit code: 1\nWall time: 2 seconds\nOutput:\n");
        ended("t1", "b", "'exit_code':0");
        rollout.call("c", "ls");
        ended("t1", "c", "'status':'completed'").result("c", "Exit code: 0\nWall time: 3 seconds\nOutput:\n");
        rollout.call("d", "ls").result("d", "Exit code: 0\nWall time: 4 seconds\nOutput:\n");
        ended("t1", "d", "'status':'completed'");
        assertThat(calls())
                .extracting(CallRow::status, CallRow::exitCode, CallRow::durationMs)
                .containsExactly(
                        tuple(CallStatus.OK, 0L, 7L),
                        tuple(CallStatus.OK, 0L, 2000L),
                        tuple(CallStatus.OK, 0L, 3000L),
                        tuple(CallStatus.OK, 0L, 4000L));
        assertThat(turn("t1").failedCallCount()).isZero();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 32, 33, 70})
    void callsThatRunWhenTheNextTurnBeginsAreUnknown(int count) {
        IntStream.range(0, count).forEach(i -> rollout.call("c" + i, "ls"));
        assertThat(calls()).extracting(CallRow::status).containsOnly(CallStatus.RUNNING);
        rollout.start("t2");
        assertThat(calls()).hasSize(count).extracting(CallRow::status).containsOnly(CallStatus.UNKNOWN);
    }

    @Test
    void aTurnWithNoEndLastedUntilItsLastPromptOutputOrRequest() {
        Instant prompted = rollout.start("p").userEvent("only", null).now;
        Instant answered = rollout.start("a").user("x").item("assistant", "one").item("assistant", "two").now;
        Instant returned = rollout.start("r").user("x").call("late", "ls").tool("c", "out").now;
        Instant spent = rollout.start("s").user("x").say("A").tokens(5).now;
        rollout.result("late", "out").start("last");
        assertThat(Stream.of("p", "a", "r", "s").map(id -> turn(id).endedAt()))
                .containsExactly(prompted, answered, returned, spent);
    }

    @Test
    void theLateEndOfAnEarlierTurnGivesItsDurationAndLeavesTheNewestRunning() {
        rollout.say("A").start("t2").user("b").event("{'type':'task_complete','turn_id':'t1','duration_ms':9}");
        assertThat(turn("t1").durationMs()).isEqualTo(9);
        assertThat(turn("t2").status()).isEqualTo(MessageStatus.RUNNING);
    }

    @Test
    void aTurnThatFailedStaysSoWhenItRunsAgain() {
        rollout.event("{'type':'task_complete','turn_id':'t1','error':{'message':'No'}}")
                .start("t1")
                .user("again");
        assertThat(turn("t1").status()).isEqualTo(MessageStatus.FAILED);
    }

    @Test
    void aGoalIsATurnsPromptOnlyBeforeAnyOtherAndBeforeItsOutput() {
        rollout.start("first").goal("one").goal("two").start("late").say("A").goal("three");
        assertThat(turn("first").prompt()).isEqualTo("one");
        assertThat(turn("late").prompt()).isNull();
    }

    @Test
    void anInheritedTurnHasTheTimesThatItsLinesState() {
        Script parent = Script.legacy(1)
                .event("{'type':'task_started','turn_id':'p','started_at':1000}")
                .user("a")
                .say("A")
                .event("{'type':'task_complete','turn_id':'p','duration_ms':250}");
        Script fork = Script.copying(2, parent, "{'forked_from_id':'" + parent.id + "'}", true)
                .turns("b");
        Stream.of(parent, fork).forEach(each -> each.write(home));
        assertThat(Rules.rows(Rules.folders(List.of(home.toString()), List.of())))
                .filteredOn(row -> row instanceof TurnRow turn && turn.inherited())
                .extracting(row -> ((TurnRow) row).startedAt(), row -> ((TurnRow) row).endedAt())
                .containsExactly(tuple(Instant.ofEpochSecond(1000), Instant.ofEpochMilli(1_000_250)));
    }

    @TempDir
    Path home;

    @Test
    void aMessagesRowHasItsTimeAndSaysWhetherItIsAReply() {
        var session = new ClaudeScript(1)
                .turn("a", "A")
                .user("<task-notification><result>Done</result></task-notification>", "{}");
        assertThat(run(session).rows(Table.MESSAGES))
                .extracting(MessageRow::text, MessageRow::sentAt, MessageRow::isReply)
                .containsExactlyInAnyOrder(
                        tuple("a", Script.START.plusSeconds(1), false),
                        tuple("A", Script.START.plusSeconds(2), false),
                        tuple("Done", Script.START.plusSeconds(3), true));
    }

    @Test
    void aTurnAtRestHasEndedThenAndRunsAgainWithFurtherOutput() {
        var session = new ClaudeScript(1)
                .user("a")
                .bash("c", "ls")
                .line("{'type':'system','subtype':'informational'}")
                .say("A", "end_turn");
        assertThat(run(session).rows(Table.CALLS)).extracting(CallRow::status).containsExactly(CallStatus.UNKNOWN);
        session.bash("d", "ls");
        assertThat(run(session).rows(Table.TURNS)).extracting(TurnRow::status).containsExactly(MessageStatus.RUNNING);
        session.line("{'type':'system','subtype':'turn_duration'}");
        assertThat(run(session).rows(Table.TURNS)).extracting(TurnRow::endedAt).containsExactly(session.now);
    }

    @Test
    void whatProvesToBeACopyLosesItsTokensAndItsCallsAreInherited() {
        var session = new ClaudeScript(1)
                .user("a")
                .bash("c", "ls")
                .result("c", "")
                .bash("d", "ls")
                .result("d", "")
                .say("A", "end_turn")
                .user("b", "{'forkedFrom':{'sessionId':'origin'}}");
        assertThat(run(session).rows(Table.CALLS)).hasSize(2).allMatch(CallRow::inherited);
        assertThat(run(session).rows(Table.USAGE))
                .allMatch(row -> row.cacheWrite1hTokens() == 0 && row.inputTokens() == 0);
        assertThat(run(session)
                        .export(session.id, View.NATIVE)
                        .message(1)
                        .at("/usage/inputTokens")
                        .asInt(-1))
                .isZero();
    }

    @Test
    void aCommandInTheBackgroundEndsOnce() {
        String end = "<task-notification><tool-use-id>c</tool-use-id><status>%s</status></task-notification>";
        var session = new ClaudeScript(1)
                .user("a")
                .bash("c", "make")
                .result("c", "", false, Script.json("{'toolUseResult':{'backgroundTaskId':'b'}}"))
                .user(end.formatted("completed"), "{}")
                .user(end.formatted("killed"), "{}");
        assertThat(run(session).rows(Table.CALLS)).extracting(CallRow::status).containsExactly(CallStatus.OK);
    }

    @Test
    void anImageThatCannotBeDecodedKeepsItsAddress() {
        assertThat(Picture.ofUrl("data:image/png;base64,?")).isEqualTo(Picture.at("data:image/png;base64,?"));
        assertThat(Picture.ofBase64("x".repeat(Limits.NAME_CHARS - "data:".length()), "AAAA")
                        .data())
                .isNotNull();
        assertThatNoException().isThrownBy(() -> Picture.requireFew(Limits.LINE_IMAGES));
        assertThatThrownBy(() -> Picture.requireFew(Limits.LINE_IMAGES + 1)).isInstanceOf(Json.Refused.class);
    }
}
