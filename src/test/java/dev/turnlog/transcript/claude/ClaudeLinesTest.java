package dev.turnlog.transcript.claude;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.CallKind;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Table;
import dev.turnlog.model.TurnRow;
import dev.turnlog.model.View;
import dev.turnlog.support.Limits;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Lineage;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What each kind of line does to the history and to the tables. */
class ClaudeLinesTest {
    private final ClaudeScript session = new ClaudeScript(1);

    @TempDir
    Path folder;

    private Output run() {
        return Rules.run("", Ranges.of(session).whole(), List.of());
    }

    private Export export() {
        return run().export(session.id, View.CANONICAL);
    }

    private ClaudeScript answerWith(String block) {
        return session.block("m" + session.lines.size(), Script.json(block), null, 1);
    }

    private ClaudeScript resultWith(String content) {
        return session.line("{'type':'user','message':{'content':[{'type':'tool_result','tool_use_id':'c','content':"
                + content + "}]}}");
    }

    private ClaudeScript notified(String tags) {
        return session.user("<task-notification>" + tags + "</task-notification>", "{}");
    }

    private Path home() {
        return folder.resolve("claude-home");
    }

    private Export ofFolder() {
        return Rules.of(Rules.foldersIn(folder), View.CANONICAL);
    }

    @ParameterizedTest
    @CsvSource({"plan, plan", "acceptEdits, default"})
    void aLineDescribesItsThread(String permissionMode, String mode) {
        session.always = "{'permissionMode':'" + permissionMode + "','entrypoint':'cli','effort':'high'}";
        session.turn("a", "A").user("b").model = "<synthetic>";
        session.say("B", "end_turn");
        JsonNode thread = export().thread();
        assertThat(Stream.of(
                                "/createdAt",
                                "/threadKind",
                                "/branch",
                                "/config/model",
                                "/config/cwd",
                                "/config/approvalPolicy",
                                "/config/collaborationMode")
                        .map(field -> thread.at(field).asText()))
                .containsExactly(
                        "2026-01-02T03:00:01Z",
                        "user",
                        "main",
                        "claude-sonnet-4-5-20250929",
                        "/work/app",
                        permissionMode,
                        mode);
        assertThat(run().rows(Table.TURNS)).extracting(TurnRow::effort).containsOnly("high");
    }

    @ParameterizedTest
    @CsvSource({"Warmup, internal", "Look, subagent"})
    void aSubAgentThatOnlyWarmsUpIsInternal(String prompt, String kind) {
        session.always = "{'agentId':'a1','isSidechain':true}";
        Script.write(
                home().resolve("projects/p/" + session.id + "/subagents/agent-a1.jsonl"),
                session.turn(prompt, "A").bytes());
        assertThat(ofFolder()
                        .only(session.id + ":a1")
                        .thread()
                        .path("threadKind")
                        .asText())
                .isEqualTo(kind);
    }

    @Test
    void aDurationEndsItsTurnAndLeavesAnInterruptionStanding() {
        String duration = "{'type':'system','subtype':'turn_duration','durationMs':%s}";
        session.line(duration.formatted(1))
                .user("a")
                .bash("c", "ls")
                .line(duration.formatted(70))
                .user("b")
                .user("[Request interrupted by user]", "{}")
                .line(duration.formatted(-5));
        assertThat(run().rows(Table.TURNS))
                .extracting(TurnRow::prompt, TurnRow::status, TurnRow::durationMs)
                .containsExactlyInAnyOrder(
                        tuple("a", MessageStatus.COMPLETED, 70L), tuple("b", MessageStatus.INTERRUPTED, 0L));
        assertThat(run().rows(Table.CALLS)).extracting(CallRow::status).containsExactly(CallStatus.UNKNOWN);
        assertThat(export().notes()).isEmpty();
    }

    @Test
    void whatNoUserSentIsANoteOfItsKind() {
        session.turn("a", "A")
                .user("So far", "{'isCompactSummary':true}")
                .user("Caveat", "{'isMeta':true}")
                .user("<bash-input>ls", "{}");
        assertThat(export().notes())
                .containsExactly("compaction: So far", "injected: Caveat", "shell_command: <bash-input>ls");
    }

    @Test
    void aNoteOrAnAnswerBeginsATurnIfItsLineSaysSoOrNoneIsOpen() {
        session.say("unasked", "end_turn")
                .user("So far", "{'isCompactSummary':true,'turnOrigin':'x'}")
                .user("Wake up", "{'isMeta':true,'turnOrigin':'timer'}")
                .say("awake", "end_turn")
                .user("[Request interrupted by user]", "{}")
                .say("again", "end_turn");
        assertThat(export().texts()).containsExactly("unasked", "awake", "again");
        assertThat(run().rows(Table.TURNS)).hasSize(3);
        assertThat(export().field("turnId")).doesNotHaveDuplicates().noneMatch(id -> id.startsWith("turn-"));
    }

    @Test
    void textBesideAResultIsANoteOrAnInterruption() {
        String line =
                "{'type':'user','message':{'content':[{'type':'tool_result','tool_use_id':'%s','content':'x'},{'type':'text','text':'%s'}]}}";
        session.user("a").bash("c", "ls").line(line.formatted("c", "Mind this"));
        assertThat(export().notes()).containsExactly("injected: Mind this");
        session.bash("d", "ls").line(line.formatted("d", "[Request interrupted by user for tool use]"));
        assertThat(export().thread().path("status").asText()).isEqualTo("interrupted");
    }

    @Test
    void anEarlySubAgentsLinesAreNotesInItsSession() {
        session.user("a").always = "{'isSidechain':true}";
        session.user("Look").bash("c", "ls").result("c", "a.txt").say("Found", "end_turn");
        assertThat(export().notes())
                .containsExactly(
                        "injected: Look", "injected: Bash {\"command\":\"ls\"}", "injected: a.txt", "injected: Found");
    }

    @Test
    void thinkingAndAProvidersToolAreParts() {
        session.user("a");
        answerWith("{'type':'thinking','thinking':'Hm'}");
        answerWith("{'type':'server_tool_use','id':'c','name':'web_search','input':{'command':'x'}}");
        answerWith("{'type':'web_search_tool_result','tool_use_id':'c','content':[{'type':'web_search_result'}]}");
        assertThat(export().parts(1)).containsExactly("reasoning Hm", "tool c=[{\"type\":\"web_search_result\"}]");
        assertThat(run().rows(Table.CALLS))
                .extracting(CallRow::kind, CallRow::command)
                .containsExactly(tuple(CallKind.WEB, null));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            [{'type':'text','text':'a'},{'type':'text','text':'b'}] | a/b | 0
            {'code':'unavailable'} | {"code":"unavailable"} | 0
            [{'type':'text','text':'a'},{'type':'other'},{'type':'image','source':{'media_type':'image/png','data':'AAAA'}}] | a | 1
            """)
    void aResultIsItsTextUnlessThatWouldLoseSomething(String content, String output, int images) {
        session.user("a").bash("c", "ls");
        resultWith(content);
        assertThat(run().rows(Table.CALLS))
                .extracting(CallRow::command, CallRow::output)
                .containsExactly(tuple("ls", output.replace('/', '\n')));
        assertThat(export().message(1).at("/parts/0/images")).hasSize(images);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'type':'user','message':{'content':[%s]}}",
                "{'type':'attachment','attachment':{'type':'queued_command','commandMode':'prompt','prompt':[%s]}}"
            })
    void aPromptHasAtMostTheLimitsImagesWhetherOrNotItWasQueued(String line) {
        String image = "{'type':'image','source':{'media_type':'image/png','data':'AAAA'}}";
        session.user("a");
        session.line(line.formatted(String.join(",", Collections.nCopies(Limits.LINE_IMAGES, image))));
        assertThat(export().warnings()).isEmpty();
        session.line(line.formatted(String.join(",", Collections.nCopies(Limits.LINE_IMAGES + 1, image))));
        assertThat(export().warnings()).containsExactly("unreadable_line");
    }

    @Test
    void anImageIsItsBytesOrItsAddress() {
        session.line(
                "{'type':'user','message':{'content':[{'type':'image','source':{'media_type':'image/png','data':'AAAA'}},"
                        + "{'type':'image','source':{'file_id':'file_1'}},{'type':'image','source':{'url':'https://example.com/a.png'}}]}}");
        assertThat(export().message(0).path("parts"))
                .filteredOn(part -> part.has("sha256"))
                .extracting(
                        part -> part.hasNonNull("sha256"),
                        part -> part.path("path").textValue())
                .containsExactly(tuple(true, null), tuple(false, "file_1"), tuple(false, "https://example.com/a.png"));
    }

    @ParameterizedTest
    @CsvSource({"durationMs", "totalDurationMs"})
    void aResultHasItsDurationAndItsCommit(String field) {
        session.user("a")
                .bash("c", "git commit")
                .result("c", "[main 3f9c2ab] Fix", false, Script.json("{'toolUseResult':{'" + field + "':12}}"));
        assertThat(run().rows(Table.CALLS))
                .extracting(CallRow::durationMs, CallRow::commits)
                .containsExactly(tuple(12L, List.of("3f9c2ab")));
    }

    @ParameterizedTest
    @CsvSource({
        "completed, done (exit code 0), OK",
        "completed, done, OK",
        "completed, exit code 2, FAILED",
        "killed, stopped, FAILED",
        "running, so far, RUNNING"
    })
    void aNotificationEndsItsCommand(String status, String summary, CallStatus expected) {
        session.user("a")
                .bash("c", "make")
                .result("c", "started", false, Script.json("{'toolUseResult':{'backgroundTaskId':'b'}}"));
        notified("<tool-use-id>c</tool-use-id><status>" + status + "</status><summary>" + summary + "</summary>");
        assertThat(run().rows(Table.CALLS)).extracting(CallRow::status).containsExactly(expected);
    }

    @Test
    void aSubAgentsResultIsAReplyThatMayQuoteItsTags() {
        session.turn("a", "A");
        String first = notified("<task-id>a1</task-id><result>See </result> and </task-id></result>").last;
        notified("<result>Nameless</result>");
        assertThat(export().said()).endsWith("reply: See </result> and </task-id>", "reply: Nameless");
        assertThat(export().message(2).path("id").asText()).endsWith(first);
        assertThat(export().lines("message"))
                .extracting(message -> message.at("/origin/threadId").textValue())
                .containsExactly(null, null, session.id + ":a1", null);
    }

    @Test
    void aSlashCommandIsItsNameAndItsArguments() {
        session.user(
                "<command-message>x</command-message><command-name>/fix</command-name><command-args>a </command-args> b</command-args>",
                "{}");
        assertThat(export().texts()).containsExactly("/fix a </command-args> b");
    }

    @Test
    void aRewindHidesEachTurnOnceAndTheTitleGoesByTheFirstThatIsLeft() {
        String start = session.user("Caveat", "{'isMeta':true}").last;
        String first = session.turn("a", "A").last;
        session.turn("b", "B").last = first;
        session.turn("c", "C");
        assertThat(export().thread().path("title").asText()).isEqualTo("a");
        session.last = start;
        session.turn("d", "D");
        assertThat(export().notes())
                .containsExactly("injected: Caveat", "rollback: 1 turn undone", "rollback: 2 turns undone");
        assertThat(export().thread().path("title").asText()).isEqualTo("d");
        assertThat(export().thread().path("messageCount").asInt()).isEqualTo(2);

        session.last = first;
        session.say("more", "end_turn");
        assertThat(export().texts()).containsExactly("a", "A", "c", "C", "d", "D\n\nmore");
        assertThat(export().thread().path("title").asText()).isEqualTo("a");
        assertThat(export().thread().path("messageCount").asInt()).isEqualTo(6);
    }

    @Test
    void aFileThatIsNoTranscriptIsRefusedButADamagedOneIsShipped() throws IOException {
        assertThat(planOf("")).isEmpty();
        String huge = "x".repeat(TranscriptFile.HELD_BYTES);
        assertThat(planOf(new String(new ClaudeScript(1).user(huge).bytes(), UTF_8)))
                .isPresent();
        assertThat(planOf(new String(
                        new ClaudeScript(1).user(huge, "{'isMeta':true}").bytes(), UTF_8)))
                .isEmpty();
        assertThat(planOf("\n{\"type\":\"us")).isEmpty();
        assertThatThrownBy(() -> planOf("hello\n")).hasMessageContaining("not a Claude Code transcript");
        assertThat(planOf(new String(session.user("Caveat", "{'isMeta':true}").bytes(), UTF_8) + "hello\n"))
                .isPresent();
        assertThat(planOf("hello\n"
                                + new String(new ClaudeScript(1).say("A", null).bytes(), UTF_8))
                        .orElseThrow()
                        .generation()
                        .fileName())
                .isEqualTo("-work-app/" + session.id + ".jsonl");
    }

    private Optional<Lineage> planOf(String text) throws IOException {
        var catalog = new Catalog();
        Path file = Script.write(session.path(home()), text.getBytes(UTF_8));
        return Rules.CLAUDE
                .layout()
                .planner(catalog)
                .lineageOf(catalog.add(
                        SourceFile.of(SourceFile.Kind.ROLLOUT, new SourceFile.Root(Rules.CLAUDE, home()), file)));
    }

    @Test
    void ofFilesThatOpenAlikeTheForkIsTheFirstToWriteItsOwnLine() {
        session.turn("a", "A");
        var early = new ClaudeScript(2).copying(session).turn("early", "E");
        session.now = session.now.plusSeconds(60);
        session.turn("b", "B");
        var late = new ClaudeScript(3).copying(session).turn("late", "L");
        var ofLate = new ClaudeScript(4).copying(late).turn("last", "Z");
        var stranger = new ClaudeScript(5).turn("a", "A");
        Stream.of(session, early, late, ofLate, stranger).forEach(each -> each.write(home()));
        assertThat(ofFolder().lines("thread"))
                .extracting(thread -> thread.path("forkedFrom").textValue())
                .containsExactly(null, session.id, session.id, late.id, null);
        assertThat(ofFolder().lines("thread"))
                .extracting(thread -> thread.at("/usage/outputTokens").asInt())
                .containsExactly(20, 10, 10, 10, 10);
    }

    @Test
    void ofForksThatPartAtTheSameTimeTheGreaterIdIsTheFork() {
        var twin = new ClaudeScript(2).copying(session.turn("a", "A")).turn("twin", "T");
        Stream.of(session.turn("b", "B"), twin).forEach(each -> each.write(home()));
        assertThat(ofFolder().lines("thread"))
                .extracting(thread -> thread.path("forkedFrom").textValue())
                .containsExactly(null, session.id);
    }

    @Test
    void aForkThatSaysSoIsNobodysOrigin() {
        var marked = new ClaudeScript(2).copying(session.turn("a", "A"));
        marked.now = marked.now.plusSeconds(60);
        marked.user("b", "{'forkedFrom':{'sessionId':'" + session.id + "'}}").write(home());
        session.turn("c", "C").write(home());
        assertThat(ofFolder().only(session.id).thread().path("forkedFrom").isNull())
                .isTrue();
    }
}
