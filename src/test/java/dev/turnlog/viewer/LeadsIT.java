package dev.turnlog.viewer;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What leads on from a place in a thread. */
class LeadsIT extends Browsing {
    @Test
    void aPollNamesAndLinksItsCommand() {
        Script rollout = Threads.begin(Script.legacy(1).start().user("build"), "a", "npm run build")
                .result("a", "Chunk ID: 1\nWall time: 1.0 seconds\nProcess running with session ID 77\nOutput:\n")
                .say(Threads.lines("Waiting", 100));
        show(Threads.function(rollout, "b", "write_stdin", "{\"session_id\":77,\"chars\":\"\"}")
                .result("b", "Chunk ID: 2\nWall time: 1.0 seconds\nProcess exited with code 0\nOutput:\nbuilt")
                .complete());

        at("summary:has-text('write_stdin') a", "npm run build").click();
        awaitSeen(page.locator("details[open] > summary:has-text('exec_command'):focus"));
    }

    @Test
    void nextFailureGoesOnAfterSomeScrolling() {
        Script rollout = Script.legacy(2).start().user("try");
        IntStream.range(0, 3)
                .forEach(i ->
                        Threads.command(rollout, "c" + i, "try" + i, 1, "no").say(Threads.lines("Hm " + i, 100)));
        show(rollout.complete());
        awaitText(".turn", "3 failed calls");
        page.evaluate("document.querySelector('.scroll').scrollTop = 0");
        for (int i = 0; i < 3; i++) {
            settle();
            page.keyboard().press("f");
            awaitText("summary:focus", "try" + i);
            page.evaluate("document.querySelector('.scroll').scrollBy(0, 700)");
        }
    }

    @Test
    void aLittleNewTextOutOfSightOffersLatestAndLeavesASelection() {
        Script rollout = Threads.command(
                        Script.legacy(3).start().user("go").say(Threads.lines("Long", 80)), "a", "true", 0, "")
                .say("Selected words");
        show(rollout);
        awaitText(".turn", "running");
        at("summary", "true").dblclick();
        page.evaluate("getSelection().selectAllChildren([...document.querySelectorAll('.prose p')].at(-1))");

        Threads.command(rollout, "b", "ls", 0, "").say("One\n\nTwo").append(folder);
        awaitText(".message", "Two");
        awaitSeen(at("button", "Latest"));
        assertThat(page.evaluate("String(getSelection()).trim()")).isEqualTo("Selected words");
    }

    @Test
    void aForkOfEitherAgentNamesItsOriginAndMarksWhereItBegins() {
        Script origin = Script.legacy(4).turns("the origin");
        origin.write(folder);
        show(Script.copying(5, origin, "{'forked_from_id':'%s'}".formatted(origin.id), true)
                .turns("own"));
        awaitText(".top", "Forked from the origin");
        awaitText(".scroll", "The fork begins here. All above is inherited. user");
        assertThat(texts(".fork ~ .message .plain")).containsExactly("own");

        ClaudeScript session = new ClaudeScript(1).turn("a session", "Done");
        session.write(folder);
        ClaudeScript fork = new ClaudeScript(2).copying(session).turn("forked", "Done");
        fork.write(folder);
        page.navigate(url + "/#/thread/" + fork.id);
        awaitText(".top", "Forked from a session");
        awaitTexts(".fork ~ .message .plain", "forked");
    }

    @Test
    void turnsWithOneStartAreNumberedInTheOrderOfTheirMessages() {
        Script rollout = Script.legacy(7);
        Instant copied = rollout.now;
        for (String id : List.of("z", "m", "a")) {
            rollout.now = copied;
            rollout.start(id).user("ask " + id).say("Done").complete();
        }
        show(rollout);
        Wait.untilAsserted(() -> assertThat(page.innerText(".scroll"))
                .containsSubsequence("ask z", "Turn 1", "ask m", "Turn 2", "ask a", "Turn 3"));
    }

    @Test
    void aRemovedCommentIsNoHeader() {
        show(Script.legacy(6)
                .start()
                .user("edit")
                .line(
                        "response_item",
                        Script.json("{'type':'custom_tool_call','name':'apply_patch','call_id':'p'}")
                                .put(
                                        "input",
                                        "*** Begin Patch\n*** Update File: a.sql\n@@\n--- comment\n+++ i\n@@\n-a\n*** End Patch"))
                .result("p", "Success."));

        awaitUnfolded(".diff .removed", "--- comment");
        assertThat(texts(".diff .added")).containsExactly("+++ i");
    }

    @Test
    void manySubAgentsLeaveAPhoneRoomToRead() {
        Script parent = Script.legacy(7).turns("delegate");
        IntStream.range(100, 130)
                .forEach(i -> new Script(
                                Script.id(i),
                                false,
                                "{'source':{'subagent':{'thread_spawn':{'parent_thread_id':'%s'}}}}"
                                        .formatted(parent.id))
                        .start("own" + i)
                        .user("a helper with a long task " + i)
                        .complete()
                        .write(folder));
        page.setViewportSize(390, 800);
        show(parent);

        awaitText(".top", "30 sub-agents");
        assertThat(page.locator(".top").boundingBox().height).isLessThan(240);
        at("summary", "30 sub-agents").press("Enter");
        link("a helper with a long task 105").click();
        awaitText(".top", "Sub-agent of delegate");
    }
}
