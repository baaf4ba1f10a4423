package dev.turnlog.read.search;

import static dev.turnlog.model.View.CANONICAL;
import static dev.turnlog.model.View.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.model.Conversation;
import dev.turnlog.model.Failure;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.MessagePart.ImagePart;
import dev.turnlog.model.MessagePart.ToolPart;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Source;
import dev.turnlog.model.View;
import dev.turnlog.read.search.TextIndex.Passage;
import dev.turnlog.read.search.TextIndex.Searchable;
import dev.turnlog.read.search.TextSearch.Hit;
import dev.turnlog.read.search.TextSearch.Snippet;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class TextIndexTest {
    @TempDir
    Path folder;

    private TextIndex index;

    @BeforeEach
    void open() throws IOException {
        index = new TextIndex(folder);
    }

    @AfterEach
    void close() throws IOException {
        index.close();
    }

    private static HistoryMessage message(
            String threadId, String id, String nativeId, MessageStatus status, MessagePart... parts) {
        return new HistoryMessage(
                threadId,
                id,
                "assistant",
                Source.NATIVE,
                0,
                null,
                null,
                nativeId,
                null,
                null,
                null,
                null,
                null,
                status,
                null,
                "",
                List.of(parts));
    }

    private void put(View view, HistoryMessage message, String... texts) throws IOException {
        index.put(
                view,
                new Searchable(
                        message,
                        null,
                        Stream.of(texts).map(text -> new Passage("reply", text)).toList()));
    }

    private void put(String id, String... texts) throws IOException {
        put(CANONICAL, message("t", id, null, MessageStatus.COMPLETED), texts);
    }

    private void grow(String... texts) throws IOException {
        put(CANONICAL, message("t", "live", null, MessageStatus.RUNNING), texts);
    }

    private void put(Script rollout) throws IOException {
        for (Searchable searchable : Rules.run(rollout, null, "")
                .read(
                        rollout.id,
                        c -> c.messages(CANONICAL)
                                .map(m -> Searchable.of(m.detached(), c.thread()))
                                .toList())
                .orElseThrow()) {
            index.put(CANONICAL, searchable);
        }
    }

    private List<Hit> hits(String query, int limit) throws IOException {
        index.refresh();
        return index.search(query, limit);
    }

    private List<Hit> hits(String query) throws IOException {
        return hits(query, 20);
    }

    private List<String> ids(String query) throws IOException {
        return hits(query).stream().map(Hit::id).toList();
    }

    /** Those of the words that find anything. */
    private List<String> found(String words) throws IOException {
        var found = new ArrayList<String>();
        for (String word : words.split(" ")) {
            if (!hits(word).isEmpty()) {
                found.add(word);
            }
        }
        return found;
    }

    private Snippet snippet(String text, String query) throws IOException {
        put("m", text);
        List<Hit> hits = hits(query);
        assertThat(hits).hasSize(1);
        return hits.get(0).snippet();
    }

    @Test
    void promptsRepliesAndToolsAreSearchedAndReasoningIsNot() throws IOException {
        put(Script.paginated(1)
                .start()
                .user("fix the invoice")
                .think("secretly")
                .call("c1", "{\"cmd\":\"cd src\\ngrep\\tvat\"}")
                .result("c1", "three matches")
                .say("It is mended")
                .complete());
        assertThat(hits("invoice")).extracting(Hit::field).containsExactly("prompt");
        assertThat(hits("mended")).extracting(Hit::field).containsExactly("reply");
        assertThat(hits("shell grep vat")).extracting(Hit::field).containsExactly("tool_input");
        assertThat(hits("matches")).extracting(Hit::field).containsExactly("tool_output");
        assertThat(found("secretly ngrep tvat")).isEmpty();
    }

    @Test
    void theCallsInsideACallAreSearchedToo() {
        var inner = new ToolPart("c2", "read", "a.txt", "its text", List.of(), List.of());
        HistoryMessage message = message(
                "t",
                "m",
                null,
                null,
                new ImagePart(null, null, "a.png"),
                new ToolPart("c1", "exec", "script", null, List.of(), List.of(inner)));
        Script rollout = Script.legacy(1);
        HistoryThread thread = Rules.run(rollout, null, "")
                .read(rollout.id, Conversation::thread)
                .orElseThrow();
        assertThat(Searchable.of(message, thread).passages())
                .containsExactly(
                        new Passage("tool_input", "exec script"),
                        new Passage("tool_output", ""),
                        new Passage("tool_input", "read a.txt"),
                        new Passage("tool_output", "its text"));
    }

    @Test
    void aHitNamesItsMessageAndThread() throws IOException {
        var message = new HistoryMessage(
                "thread",
                "saved",
                "user",
                Source.SNAPSHOT,
                3,
                "2026-01-02T03:04:05Z",
                null,
                "native",
                7L,
                null,
                null,
                null,
                null,
                null,
                null,
                "",
                List.of());
        index.put(
                CANONICAL,
                new Searchable(message, "The title", List.of(new Passage("prompt", "Fix the Café, please"))));
        assertThat(hits("cafe"))
                .extracting(hit -> hit.json().toString())
                .containsExactly(Script.json("""
                {'threadId':'thread','id':'saved','key':'native','view':'canonical','field':'prompt',
                 'timestamp':'2026-01-02T03:04:05Z','title':'The title',
                 'snippet':{'before':'Fix the ','match':'Café','after':', please'}}""").toString());
    }

    @Test
    void aMessageWithoutANativeIdOrATimeIsKeyedByItsIdAndHasNoTime() throws IOException {
        put("m", "word");
        assertThat(hits("word"))
                .extracting(Hit::key, hit -> hit.json().get("timestamp").isNull())
                .containsExactly(tuple("m", true));
    }

    @Test
    void onePassageMustHaveEveryWordInAnyOrder() throws IOException {
        put("both", "the tax on an invoice");
        put("one", "an invoice");
        put("apart", "an invoice", "the tax");
        assertThat(ids("INVOICE \t tax")).containsExactly("both");
        assertThat(ids("invoice\u3000tax")).containsExactly("both");
        assertThat(ids("invo")).isEmpty();
    }

    @Test
    void wordsWithNoSpaceBetweenThemMustComeInSequence() throws IOException {
        put("in order", "see src/invoice.js 的金额单位");
        put("shuffled", "js invoice src 额外的金");
        assertThat(ids("invoice.js")).containsExactly("in order");
        assertThat(ids("金额")).containsExactly("in order");
        assertThat(ids("金 额")).containsExactlyInAnyOrder("in order", "shuffled");
    }

    @Test
    void aQueryHasNoSyntax() throws IOException {
        put("m", "cats and dogs");
        assertThat(ids("-cats AND (\"dogs* ?")).containsExactly("m");
        assertThat(ids("cats OR birds")).isEmpty();
        assertThat(ids("cat*")).isEmpty();
        assertThat(ids("* ?")).isEmpty();
        assertThat(ids("")).isEmpty();
    }

    @Test
    void onlyTheStartOfALongQueryCounts() throws IOException {
        put("m", "a b");
        String filler = "a ".repeat(TextSearch.QUERY_CHARS / 2 - 1);
        assertThat(ids(filler + " z")).isEmpty();
        assertThat(ids(filler + "  z" + " y".repeat(2000))).containsExactly("m");
    }

    @Test
    void theBestMessagesComeFirstUpToTheLimit() throws IOException {
        put("weak", "tax " + "filler ".repeat(60));
        put("best", "tax tax tax");
        put("fair", "tax on an invoice");
        assertThat(ids("tax")).containsExactly("best", "fair", "weak");
        assertThat(hits("tax", 2)).extracting(Hit::id).containsExactly("best", "fair");
    }

    @Test
    void aLongTurnIsOneHitAndCrowdsOutNoOther() throws IOException {
        put("long", Collections.nCopies(130, "tax").toArray(String[]::new));
        put("longish", Collections.nCopies(47, "tax due").toArray(String[]::new));
        put("short", "tax on an invoice");
        assertThat(hits("tax", 3)).extracting(Hit::id).containsExactly("long", "longish", "short");
    }

    @Test
    void aSavedMessageAndItsNativeOneAreOneHitInTheCanonicalView() throws IOException {
        put(NATIVE, message("t", "native", null, null), "tax", "only native");
        put(CANONICAL, message("t", "saved", "native", null), "tax on an invoice");
        put(NATIVE, message("fork", "native", null, null), "tax " + "filler ".repeat(9));
        assertThat(hits("tax"))
                .extracting(Hit::threadId, Hit::id, Hit::view)
                .containsExactly(tuple("t", "saved", CANONICAL), tuple("fork", "native", NATIVE));
        assertThat(hits("only")).extracting(Hit::id, Hit::view).containsExactly(tuple("native", NATIVE));
    }

    @Test
    void aLongTextIsFoundAtItsEndsAndAcrossTheCutsBetweenItsPieces() throws IOException {
        String text = "first" + " ".repeat(16_375) + "straddling neighbour" + " ".repeat(30_000) + "last";
        put("m", text);
        assertThat(found("first straddling straddling-neighbour last")).hasSize(4);
        assertThat(ids("neighbour")).containsExactly("m");
        assertThat(ids("first last")).isEmpty();
        put("m", "short");
        assertThat(found("first straddling last short")).containsExactly("short");
    }

    @Test
    void wordsWithin256CharactersAreFoundTogetherWhereverTheCutFalls() throws IOException {
        for (int start = 16_100; start < 16_400; start += 7) {
            put("m" + start, " ".repeat(start) + "left" + " ".repeat(247) + "right" + " ".repeat(500));
        }
        assertThat(hits("left right", 100)).hasSize(43);
    }

    @Test
    void noCutBetweenPiecesMakesAWordOfPartOfOne() throws IOException {
        put("m", " ".repeat(16_381) + "carpet" + " ".repeat(250) + "sunset" + " ".repeat(500));
        assertThat(found("car pet carpet sun set sunset")).containsExactly("carpet", "sunset");
        put("m", "key " + "f".repeat(49_148) + "ace end");
        assertThat(found("key ace end")).containsExactly("key", "end");
        assertThat(snippet(" " + "😀".repeat(8200) + "needle", "needle").before())
                .matches("(😀)+");
    }

    @Test
    void aGrowingMessageLosesATextThatIsReplacedByOneWithTheSameHashCode() throws IOException {
        assertThat("an".hashCode()).isEqualTo("bO".hashCode());
        grow("an");
        grow("bO");
        assertThat(found("an bo")).containsExactly("bo");
    }

    @Test
    void aMessageThatIsPutAgainLosesItsOldText() throws IOException {
        put("m", "old", "kept");
        put("m", "kept", "new");
        assertThat(found("old kept new")).containsExactly("kept", "new");
    }

    @Test
    void aGrowingMessageIsFoundByWhatItHasAtEachStep() throws IOException {
        String all = "one two owt three four";
        grow("one", "");
        assertThat(found(all)).containsExactly("one");
        grow("one", "two", "three");
        assertThat(found(all)).containsExactly("one", "two", "three");
        grow("one", "owt", "three");
        assertThat(found(all)).containsExactly("one", "owt", "three");
        grow("one", "owt");
        assertThat(found(all)).containsExactly("one", "owt");
        put("live", "four", "owt");
        assertThat(found(all)).containsExactly("owt", "four");
    }

    @Test
    void aGrowingMessageComesBackWholeAfterAnyKindOfRemoval() throws Throwable {
        for (Executable removal : List.<Executable>of(
                () -> index.remove("t", CANONICAL, "live"), () -> index.removeThread("t"), index::clear)) {
            grow("one", "two");
            removal.execute();
            assertThat(found("one two three")).isEmpty();
            grow("one", "two", "three");
            assertThat(found("one two three")).containsExactly("one", "two", "three");
        }
    }

    @Test
    void aGrowingMessageIsReplacedAfterARestart() throws IOException {
        grow("one", "two");
        index.commit();
        close();
        open();
        assertThat(found("one two three")).containsExactly("one", "two");
        grow("one", "three");
        assertThat(found("one two three")).containsExactly("one", "three");
    }

    @Test
    void aRemovalTakesOnlyItsOwnMessageViewOrThread() throws IOException {
        String all = "canonical native sibling stranger";
        put(CANONICAL, message("t", "m", null, null), "canonical");
        put(NATIVE, message("t", "m", null, null), "native");
        put(CANONICAL, message("t", "m/0", null, null), "sibling");
        put(CANONICAL, message("t2", "m", null, null), "stranger");
        index.remove("t", CANONICAL, "m");
        assertThat(found(all)).containsExactly("native", "sibling", "stranger");
        index.removeThread("t");
        assertThat(found(all)).containsExactly("stranger");
    }

    @Test
    void anotherReaderAndARestartSeeOnlyWhatWasCommitted() throws IOException {
        put("committed", "word");
        assertThatThrownBy(() -> TextIndex.searchCommitted(folder, "word", 5))
                .isInstanceOf(Failure.class)
                .hasMessage("the server is still building its index; try again in a moment");
        index.commit();
        put("later", "word");
        assertThat(ids("word")).containsExactlyInAnyOrder("committed", "later");
        assertThat(TextIndex.searchCommitted(folder, "word", 5))
                .extracting(Hit::id)
                .containsExactly("committed");
        close();
        open();
        assertThat(ids("word")).containsExactly("committed");
    }

    @Test
    void aSnippetHas60CharactersBeforeItsMatchAnd140After() throws IOException {
        assertThat(snippet("b".repeat(99) + " Needle " + "a".repeat(300), "needle"))
                .isEqualTo(new Snippet("b".repeat(59) + " ", "Needle", " " + "a".repeat(139)));
        assertThat(snippet("Needle", "needle")).isEqualTo(new Snippet("", "Needle", ""));
    }

    @Test
    void aSnippetMarksTheFirstPlaceOfTheQuerysFirstPhrase() throws IOException {
        assertThat(snippet("open invoice, then invoice.JS or invoice.js", "-- invoice/js open"))
                .isEqualTo(new Snippet("open invoice, then ", "invoice.JS", " or invoice.js"));
        assertThat(snippet("金的𠮷金额单位", "𠮷金额")).isEqualTo(new Snippet("金的", "𠮷金额", "单位"));
    }

    @Test
    void aSnippetNeverEndsInsideACharacter() throws IOException {
        String faces = "😀".repeat(100);
        assertThat(snippet(faces + "needle" + faces, "needle"))
                .isEqualTo(new Snippet("😀".repeat(30), "needle", "😀".repeat(70)));
        assertThat(snippet(faces + " needle " + faces, "needle"))
                .isEqualTo(new Snippet("😀".repeat(30) + " ", "needle", " " + "😀".repeat(69)));
    }

    @Test
    void aVeryLongMatchIsCut() throws IOException {
        String word = "f".repeat(TextSearch.QUERY_CHARS - 1);
        assertThat(snippet(word + "𐐀𐐀", word).match()).isEqualTo(word);
        assertThat(snippet("key " + "f".repeat(9000) + " end", "f".repeat(64)))
                .isEqualTo(new Snippet("key ", "f".repeat(TextSearch.QUERY_CHARS), " end"));
    }
}
