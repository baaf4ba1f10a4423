package dev.turnlog.read.mirror;

import static dev.turnlog.model.View.CANONICAL;
import static dev.turnlog.model.View.NATIVE;
import static dev.turnlog.records.Topic.HISTORY;
import static dev.turnlog.records.Topic.SET_ASIDE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.Source;
import dev.turnlog.model.View;
import dev.turnlog.testing.Script;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The order of a mirrored thread in both views, and its pages. */
class ConversationTest {
    private final Mirror mirror = Mirror.temporary();
    private final Feed feed = new Feed(Script.id(1));

    /** Two earlier messages, three saved ones of which two stand for native ones, one left out, and a live one. */
    @BeforeEach
    void aMergedThread() {
        feed.message(HISTORY, "live", Source.LIVE, 120, null)
                .message(HISTORY, "saved-z", Source.SNAPSHOT, 0, 30L)
                .message(HISTORY, "saved-y", Source.SNAPSHOT, 1, null)
                .message(HISTORY, "saved-x", Source.SNAPSHOT, 2, 100L)
                .message(HISTORY, "early-a", Source.NATIVE, 11, null)
                .message(HISTORY, "early-b", Source.NATIVE, 9, null)
                .message(SET_ASIDE, "twin-x", Source.NATIVE, 100, null)
                .message(SET_ASIDE, "omitted", Source.NATIVE, 47, null)
                .message(SET_ASIDE, "twin-z", Source.NATIVE, 30, null)
                .note("n130", 130)
                .note("n2", 2)
                .note("n40", 40)
                .note("n10", 10)
                .note("n50", 50)
                .head()
                .settleIn(mirror);
    }

    @AfterEach
    void close() {
        mirror.close();
    }

    private <T> T read(Function<Conversation, T> reader) {
        return mirror.read(feed.threadId, reader).orElseThrow();
    }

    private static String ids(Stream<? extends HistoryEntry> entries) {
        return entries.map(HistoryEntry::id).collect(Collectors.joining(" "));
    }

    private List<String> pages(View view, String from, int size, boolean notes) {
        return read(c -> Stream.iterate(
                        c.page(view, from, size, notes),
                        Objects::nonNull,
                        page -> page.older() == null ? null : c.page(view, page.older(), size, notes))
                .limit(20)
                .map(page -> ids(page.entries().stream()))
                .toList());
    }

    private String cursorOf(View view, String id) {
        return read(c -> c.cursorAt(view, c.ids(view).indexOf(id)));
    }

    @Test
    void theCanonicalViewIsSortedBySourceAndThenByPosition() {
        assertThat(this.<List<String>>read(c -> c.ids(CANONICAL)))
                .containsExactly("early-b", "early-a", "saved-z", "saved-y", "saved-x", "live");
        assertThat(this.<String>read(c -> ids(c.messages(CANONICAL))))
                .isEqualTo("early-b early-a saved-z saved-y saved-x live");
    }

    @Test
    void theNativeViewHasWhatWasSetAsideInPlaceOfTheSnapshot() {
        assertThat(this.<String>read(c -> ids(c.messages(NATIVE))))
                .isEqualTo("early-b early-a twin-z omitted twin-x live");
        assertThat(this.<List<Source>>read(
                        c -> c.messages(NATIVE).map(HistoryMessage::source).toList()))
                .containsOnly(Source.NATIVE);
        assertThat(this.<Source>read(
                        c -> c.message(CANONICAL, "live").orElseThrow().source()))
                .isEqualTo(Source.LIVE);
    }

    @Test
    void eachViewCountsItsOwnMessagesAndNoNotes() {
        feed.remove(SET_ASIDE, "/omitted").head().settleIn(mirror);
        assertThat(this.<List<Integer>>read(c -> List.of(c.count(CANONICAL), c.count(NATIVE))))
                .containsExactly(6, 5);
    }

    @Test
    void aNoteStandsBeforeTheFirstMessageWithALaterNativePosition() {
        assertThat(this.<String>read(c -> ids(c.entries(CANONICAL))))
                .isEqualTo("n2 early-b n10 early-a saved-z saved-y n40 n50 saved-x live n130");
        assertThat(this.<String>read(c -> ids(c.entries(NATIVE))))
                .isEqualTo("n2 early-b n10 early-a twin-z n40 omitted n50 twin-x live n130");
    }

    @Test
    void aMessageIsFoundOnlyInTheViewsThatHaveIt() {
        List<String> asked = List.of("early-a", "saved-x", "twin-x", "live", "n40", "unknown", "");
        mirror.visit(feed.threadId, c -> {
            assertThat(asked).filteredOn(id -> c.contains(CANONICAL, id)).containsExactly("early-a", "saved-x", "live");
            assertThat(asked).filteredOn(id -> c.contains(NATIVE, id)).containsExactly("early-a", "twin-x", "live");
            assertThat(ids(asked.stream().flatMap(id -> c.message(CANONICAL, id).stream())))
                    .isEqualTo("early-a saved-x live");
            assertThat(ids(asked.stream().flatMap(id -> c.message(NATIVE, id).stream())))
                    .isEqualTo("early-a twin-x live");
            assertThat(ids(asked.stream().flatMap(id -> c.note(id).stream()))).isEqualTo("n40");
        });
    }

    @Test
    void aSavedMessageANativeOneAndANoteMayShareAnId() {
        feed.message(SET_ASIDE, "saved-y", Source.NATIVE, 61, null)
                .note("saved-y", 62)
                .head()
                .settleIn(mirror);
        assertThat(this.<List<Long>>read(c -> List.of(
                        c.message(CANONICAL, "saved-y").orElseThrow().position(),
                        c.message(NATIVE, "saved-y").orElseThrow().position(),
                        c.note("saved-y").orElseThrow().position())))
                .containsExactly(1L, 61L, 62L);
    }

    @Test
    void pagesGoFromTheNewestToTheFirstWhichHasNoCursor() {
        assertThat(pages(CANONICAL, null, 4, false)).containsExactly("saved-z saved-y saved-x live", "early-b early-a");
        assertThat(pages(NATIVE, null, 5, false)).containsExactly("early-a twin-z omitted twin-x live", "early-b");
        assertThat(pages(NATIVE, null, 3, false)).containsExactly("omitted twin-x live", "early-b early-a twin-z");
        assertThat(pages(NATIVE, null, Integer.MAX_VALUE, false))
                .containsExactly("early-b early-a twin-z omitted twin-x live");
    }

    @Test
    void eachNoteIsOnOnePageAndDoesNotCountTowardsItsSize() {
        assertThat(pages(CANONICAL, null, 2, true))
                .containsExactly("saved-x live n130", "saved-z saved-y n40 n50", "n2 early-b n10 early-a");
        assertThat(pages(NATIVE, null, 1, true))
                .containsExactly("live n130", "twin-x", "omitted n50", "twin-z n40", "early-a", "n2 early-b n10");
    }

    @Test
    void aThreadWithOnlyNotesHasOnePage() {
        read(c -> c.ids(CANONICAL)).forEach(id -> feed.remove(HISTORY, "/" + id));
        feed.head().settleIn(mirror);
        assertThat(pages(CANONICAL, null, 2, true)).containsExactly("n2 n10 n40 n50 n130");
        assertThat(pages(CANONICAL, null, 2, false)).containsExactly("");
    }

    @Test
    void theCursorAtAnIndexIsThatOfThePageThatStartsThere() {
        assertThat(cursorOf(CANONICAL, "saved-x"))
                .isEqualTo(read(c -> c.page(CANONICAL, null, 2, true).older()));
        assertThat(pages(NATIVE, cursorOf(NATIVE, "omitted"), 9, false)).containsExactly("early-b early-a twin-z");
        assertThat(pages(NATIVE, cursorOf(NATIVE, "early-b"), 9, false)).containsExactly("");
        assertThatIllegalArgumentException().isThrownBy(() -> read(c -> c.cursorAt(CANONICAL, 6)));
        assertThatIllegalArgumentException().isThrownBy(() -> read(c -> c.cursorAt(CANONICAL, -1)));
    }

    @Test
    void newMessagesLeaveACursorValid() {
        String cursor = cursorOf(CANONICAL, "saved-y");
        feed.message(HISTORY, "newer", Source.LIVE, 140, null).head().settleIn(mirror);
        assertThat(pages(CANONICAL, cursor, 2, false)).containsExactly("early-a saved-z", "early-b");
    }

    @Test
    void aCursorFollowsItsMessageWhateverItsIdAndWhereverItMoves() {
        String id = "客户/1.2#?>~ 😀";
        feed.message(HISTORY, id, Source.SNAPSHOT, 3, null).head().settleIn(mirror);
        String cursor = cursorOf(CANONICAL, id);
        assertThat(cursor).as("safe in a URL").matches("[\\w.-]+");
        feed.remove(HISTORY, "/saved-z")
                .message(HISTORY, id, Source.SNAPSHOT, 0, null)
                .head()
                .settleIn(mirror);
        assertThat(pages(CANONICAL, cursor, 9, false)).containsExactly("early-b early-a");
    }

    @Test
    void aCursorFindsTheSavedMessageThatTookItsMessagesPlace() {
        String cursor = cursorOf(CANONICAL, "live");
        feed.remove(HISTORY, "/live")
                .message(SET_ASIDE, "live", Source.NATIVE, 120, null)
                .message(HISTORY, "saved-w", Source.SNAPSHOT, 3, 120L)
                .message(HISTORY, "saved-v", Source.SNAPSHOT, 4, 125L)
                .head()
                .settleIn(mirror);
        assertThat(pages(CANONICAL, cursor, 9, false)).containsExactly("early-b early-a saved-z saved-y saved-x");
    }

    @Test
    void aCursorWhoseMessageHasGoneStandsWhereItWas() {
        String middle = cursorOf(CANONICAL, "saved-y");
        String lastSaved = cursorOf(CANONICAL, "saved-x");
        String aside = cursorOf(NATIVE, "omitted");
        String newest = cursorOf(NATIVE, "live");
        feed.remove(HISTORY, "/saved-y")
                .message(HISTORY, "other", Source.SNAPSHOT, 1, null)
                .remove(HISTORY, "/saved-x")
                .remove(SET_ASIDE, "/omitted")
                .head()
                .settleIn(mirror);
        assertThat(pages(CANONICAL, middle, 9, false)).containsExactly("early-b early-a saved-z");
        assertThat(pages(CANONICAL, lastSaved, 9, false)).containsExactly("early-b early-a saved-z other");
        assertThat(pages(NATIVE, aside, 9, false)).containsExactly("early-b early-a twin-z");
        feed.remove(HISTORY, "/live").head().settleIn(mirror);
        assertThat(pages(NATIVE, newest, 9, false)).containsExactly("early-b early-a twin-z twin-x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "live", "3.1.YQ", "0.-1.YQ", "0.9999999999999999999.YQ", "0.1.Y", "0.1.YQ "})
    void aCursorThatNoPageGaveIsRefused(String cursor) {
        assertThatIllegalArgumentException().isThrownBy(() -> pages(CANONICAL, cursor, 2, false));
    }

    @Test
    void aPageOfNoMessagesIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pages(CANONICAL, null, 0, false))
                .withMessage("a page holds at least one message");
    }
}
