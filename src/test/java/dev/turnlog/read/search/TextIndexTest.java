package dev.turnlog.read.search;

import static dev.turnlog.model.View.CANONICAL;
import static dev.turnlog.model.View.NATIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnlog.history.ReplyPattern;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.model.View;
import dev.turnlog.read.offline.OfflineHistory;
import dev.turnlog.read.query.AddressedPart;
import dev.turnlog.read.query.Arguments;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.transcript.Display;
import dev.turnlog.transcript.Formats;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class TextIndexTest {
    @TempDir
    Path folder;

    private TextIndex index;
    private LuceneIndex store;
    private final Map<List<Object>, Passage> mirror = new HashMap<>();

    @BeforeEach
    void open() throws IOException {
        store = new LuceneIndex(folder, 4);
        index = new TextIndex(store, this::textsOf);
    }

    private Map<PassageTexts.Wanted, PassageTexts.Match> textsOf(
            String thread, List<PassageTexts.Wanted> wanted, SearchWords words) {
        var texts = new HashMap<PassageTexts.Wanted, PassageTexts.Match>();
        wanted.forEach(each -> Optional.ofNullable(
                        mirror.get(List.of(thread, each.view(), each.messageId(), each.part(), each.field())))
                .map(passage -> PassageTexts.matchIn(passage, each, words))
                .ifPresent(match -> texts.put(each, match)));
        return texts;
    }

    @AfterEach
    void close() throws IOException {
        store.close();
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
        put(
                view,
                message,
                IntStream.range(0, texts.length)
                        .mapToObj(i -> Passage.ofText("reply", "" + i, texts[i]))
                        .toList());
    }

    private void put(View view, HistoryMessage message, List<Passage> passages) throws IOException {
        passages.forEach(passage ->
                mirror.put(List.of(message.threadId(), view, message.id(), passage.part(), passage.field()), passage));
        index.put(view, message, passages);
    }

    private void put(String id, String... texts) throws IOException {
        put(CANONICAL, message("t", id, null, MessageStatus.COMPLETED), texts);
    }

    private void grow(String... texts) throws IOException {
        put(CANONICAL, message("t", "live", null, MessageStatus.RUNNING), texts);
    }

    private void put(Script rollout) throws IOException {
        Map<HistoryMessage, List<Passage>> messages = Rules.run(rollout, null, "")
                .read(
                        rollout.id,
                        c -> c.messages(CANONICAL)
                                .collect(Collectors.toMap(HistoryMessage::detached, m -> Passage.of(c, m))))
                .orElseThrow();
        for (var message : messages.entrySet()) {
            put(CANONICAL, message.getKey(), message.getValue());
        }
    }

    private HitPage page(String text, int limit, Map<String, String> arguments) throws IOException {

        return index.search(SearchQuery.of(text, Arguments.of(arguments::get), limit), null);
    }

    private List<Hit> hits(String query, int limit) throws IOException {
        return page(query, limit, Map.of()).hits();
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
    void aHitWhoseTextHasChangedSinceIsLeftOut() throws IOException {
        put("gone", "the needle");
        put("rewritten", "a long way to the needle");
        put("kept", "the one needle");
        mirror.keySet().removeIf(key -> key.contains("gone"));
        mirror.replaceAll((key, text) -> key.contains("rewritten") ? Passage.ofText("reply", "0", "a needle") : text);
        assertThat(ids("needle the")).containsExactly("kept");
    }

    @Test
    void aMessageThatHasGrownHeavyIsNotReadFromTheMirror() throws IOException {
        String filler = "x ".repeat(TextIndex.HEAVY_CHARS / 2 - 3);
        grow("needle", filler);
        mirror.clear();
        assertThat(ids("needle")).isEmpty();
        grow("needle", filler, "y");
        mirror.clear();
        assertThat(ids("needle")).containsExactly("live");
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
    void aHitNamesThePartThatMatchedAndItsPlaceThere() throws IOException {
        String input = "{\"cmd\":\"cd src\\ngrep\\tvat\"}";
        String output = "😀 filler ".repeat(5000) + "needle";
        put(Script.paginated(1)
                .start()
                .user("go")
                .think("first")
                .call("c1", input)
                .result("c1", output)
                .script("c2")
                .completed(Script.json("{'type':'Extension','kind':'web.search','id':'exec-2','query':'inner'}"))
                .complete());

        assertThat(Stream.of(hits("vat"), hits("needle"), hits("shell")).flatMap(List::stream))
                .extracting(Hit::part, Hit::callId, Hit::tool, Hit::start, Hit::end)
                .containsExactly(
                        tuple("1", "c1", "shell", input.indexOf("vat"), input.indexOf("vat") + 3),
                        tuple("1", "c1", "shell", output.length() - 6, output.length()),
                        tuple("1", "c1", "shell", 0, 0));
        assertThat(hits("inner")).extracting(Hit::part, Hit::callId).containsExactly(tuple("2.0", "exec-2"));
    }

    @Test
    void quotedWordsMustComeInOrder() throws IOException {
        put("in order", "round the\ninvoice, total once");
        put("shuffled", "the total of an invoice, once");

        assertThat(ids("invoice total")).hasSize(2);
        assertThat(ids("invoice \"total")).hasSize(2);
        assertThat(ids("once \"invoice total\"")).containsExactly("in order");
        assertThat(ids("“the invoice” \"total once\" \"\"")).containsExactly("in order");
        assertThat(ids("\"total invoice\"")).isEmpty();
        assertThat(hits("\"invoice total\"").get(0).snippet().match()).isEqualTo("invoice, total");
    }

    @Test
    void pagesGiveEachHitOnceWhileTheIndexGrows() throws IOException {
        var random = new Random(17);
        Script rollout = Script.legacy(1);
        for (int turn = 0; turn < 60; turn++) {
            rollout.start().user("tax " + "filler ".repeat(random.nextInt(3)));
            for (int call = random.nextInt(6); call >= 0; call--) {
                rollout.tool("c" + call, "tax ".repeat(1 + random.nextInt(4)) + "filler ".repeat(random.nextInt(50)));
            }
            rollout.complete();
        }
        put(rollout);
        for (String sort : List.of("best", "newest", "oldest")) {
            var arguments = new HashMap<>(Map.of("sort", sort));
            List<Hit> all = page("tax", 200, arguments).hits();
            var paged = new ArrayList<Hit>();
            do {
                HitPage page = page("tax", 7, arguments);
                assertThat(page.total()).isEqualTo(120);
                paged.addAll(page.hits());
                arguments.put("after", page.next());
                // That would change every score, if scores went by how rare a word is.
                put(sort + paged.size(), "other words ".repeat(100));
            } while (arguments.get("after") != null);

            assertThat(paged).isEqualTo(all).hasSize(120).extracting(Hit::id).doesNotHaveDuplicates();
            if (!sort.equals("best")) {
                assertThat(paged)
                        .extracting(hit -> Instant.parse(hit.timestamp()))
                        .isSortedAccordingTo(
                                sort.equals("oldest") ? Comparator.naturalOrder() : Comparator.reverseOrder());
            }
        }
    }

    @Test
    void aMessageWithNoTimeComesLastAndPassesNoWindow() throws IOException {
        put("timeless", "tax");
        put(Script.legacy(1).start().user("tax"));

        for (String sort : List.of("newest", "oldest")) {
            assertThat(page("tax", 5, Map.of("sort", sort)).hits().get(1).id()).isEqualTo("timeless");
        }
        assertThat(page("tax", 5, Map.of("to", "2999-01-01")).total()).isEqualTo(1);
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
    void aQueryHasNoOtherOperators() throws IOException {
        put("m", "cats and dogs");
        assertThat(ids("-cats AND (\"dogs* ?")).containsExactly("m");
        assertThat(ids("cats OR birds")).isEmpty();
        assertThat(ids("c*ts *ats")).isEmpty();
        assertThat(ids("* ?")).isEmpty();
        assertThat(ids("")).isEmpty();
    }

    @Test
    void onlyTheStartOfALongQueryCounts() throws IOException {
        put("m", "a b");
        String filler = "a ".repeat(SearchWords.CHARS / 2 - 1);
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
        store.commit();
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
    void aRestartSeesOnlyWhatWasCommitted() throws IOException {
        put("committed", "word");
        store.commit();
        put("later", "word");
        assertThat(ids("word")).containsExactlyInAnyOrder("committed", "later");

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
        String word = "f".repeat(SearchWords.CHARS - 1);
        assertThat(snippet(word + "𐐀𐐀", word).match()).isEqualTo(word);
        assertThat(snippet("key " + "f".repeat(9000) + " end", "f".repeat(64)))
                .isEqualTo(new Snippet("key ", "f".repeat(SearchWords.CHARS), " end"));
    }

    @Test
    void aNameIsFoundByItsPartsAndAWordByItsStart() throws IOException {
        put(
                "m",
                "use GitHub Actions for computeInvoiceTotal(lines) in parseHTTPServer, quokkafish. 결제가 실패 \u1100\u1161\u11A8\u1100\u1161 สวัสดีครับ");
        String words =
                "InvoiceTotal invoice computeinvoicetotal Total(lines server HTTPServer quokka* Invo* computeInv* total(li* 결제 각 ครับ";
        assertThat(found(words + " voice TotalInvoice quokka fish* computeTot* 제결"))
                .containsExactly(words.split(" "));
        assertThat(ids("\"use github actions\" \"invoice total\" \"for compute*\""))
                .containsExactly("m");
        assertThat(ids("\"hub compute\"")).isEmpty();
        assertThat(hits("InvoiceTotal").get(0).snippet().match()).isEqualTo("InvoiceTotal");
        assertThat(hits("compute").get(0).snippet().match()).isEqualTo("compute");
    }

    @Test
    void anOutputIsQuotedAsItIsShownAndPlacedAsItIsStored() throws IOException {
        String output =
                "{\"output\":\"ls\\ntsconfig\\n\\u001b[31mquokka\\u001b[0m broke\",\"metadata\":{\"exit_code\":0}}";
        put(Script.legacy(1).start().user("go").tool("c", output).complete());
        assertThat(found("tsconfig ntsconfig quokka 31mquokka")).containsExactly("tsconfig", "quokka");
        Hit hit = hits("\"quokka broke\"").get(0);
        assertThat(hit.snippet().before() + "|" + hit.snippet().match()).isEqualTo("ls\ntsconfig\n|quokka broke");
        assertThat(hit.start()).isEqualTo(output.indexOf("quokka"));
    }

    @Test
    void everyWordThatIsShownOfTheCorpusIsFound() throws IOException {
        var files = new OfflineHistory(ReplyPattern.NONE, notice -> {});
        Stream.of("corpus/*/*", "corpus/*/*/*")
                .forEach(cases -> files.addAll(Rules.foldersIn(Path.of("src/test/resources", cases))));
        var shown = new StringBuilder();
        for (String id : List.copyOf(files.threadIds())) {
            files.read(id, Table.ALL, conversation -> {
                conversation.messages(CANONICAL).forEach(message -> {
                    Uncheck.run(() -> put(CANONICAL, message, Passage.of(conversation, message)));
                    AddressedPart.forEach(conversation, message, found -> {
                        if (found.part() instanceof MessagePart.ToolPart tool) {
                            Display display = Formats.displayOf(tool.name());
                            Stream.concat(
                                            display.input(tool.name(), tool.input()).stream(),
                                            display.output(tool.name(), Objects.toString(tool.output(), "")).stream())
                                    .forEach(block -> shown.append(block.text()).append(' '));
                        } else if (found.part() instanceof MessagePart.TextPart text) {
                            shown.append(text.text()).append(' ');
                        }
                    });
                });
                return true;
            });
        }
        List<String> words = Pattern.compile("[\\p{L}\\p{Nd}\\p{Mn}]+")
                .matcher(shown)
                .results()
                .map(MatchResult::group)
                .filter(word -> word.length() < 100 && !word.matches("\\d+|\\p{Mn}+"))
                .distinct()
                .toList();
        assertThat(words)
                .hasSizeGreaterThan(500)
                .allSatisfy(word -> assertThat(hits(word, 1)).as(word).isNotEmpty());
    }
}
