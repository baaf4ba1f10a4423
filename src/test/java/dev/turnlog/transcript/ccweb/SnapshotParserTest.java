package dev.turnlog.transcript.ccweb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.MissingNode;
import dev.turnlog.testing.Script;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotParserTest {
    private static final String WHOLE =
            "{'role':'user','content':'c','timestamp':'t','id':'i','clientMessageId':'m','codexAppTurnKey':'k',"
                    + "'nativeTurnKey':'n','replyToRequestId':'r','toolCalls':[{'id':'a','name':'b','input':'d','result':'e'}],"
                    + "'attachments':[{'mime':'f','filename':'g'}]}";
    private final List<SavedMessage> messages = new ArrayList<>();

    private Snapshot read(String json) throws IOException {
        return SnapshotParser.read(
                        new ByteArrayInputStream(Script.json(json).toString().getBytes(UTF_8)), messages::add)
                .orElseThrow();
    }

    private SavedMessage message(String json) throws IOException {
        read("{'messages':[" + json + "]}");
        return messages.get(messages.size() - 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"user", "c", "t", "i", "m", "k", "n", "r", "a", "b", "d", "e", "f", "g"})
    void aChangeToAnyFieldChangesAMessagesDigestAndSize(String value) throws IOException {
        SavedMessage changed = message(WHOLE.replace(":'" + value + "'", ":'" + value + "xy'"));
        assertThat(message(WHOLE).digest()).isEqualTo(message(WHOLE).digest()).isNotEqualTo(changed.digest());
        assertThat(changed.chars()).isEqualTo(message(WHOLE).chars() + 2);
    }

    @Test
    void aMessageCountsItsPartsAndTellsLoneSurrogatesApart() throws IOException {
        assertThat(message(WHOLE).parts()).isEqualTo(3);
        assertThat(message(WHOLE).chars()).isEqualTo(17);
        assertThat(Stream.of("\uD800", "\uD801")
                        .map(text -> new SavedMessage(
                                        "user",
                                        text,
                                        null,
                                        null,
                                        null,
                                        null,
                                        null,
                                        null,
                                        MissingNode.getInstance(),
                                        List.of(),
                                        List.of())
                                .digest()))
                .doesNotHaveDuplicates();
    }

    @Test
    void anUnusableEntryIsCountedAndCostsNoOther() throws IOException {
        Snapshot snapshot = read(
                "{'messages':[{'content':'a'},{'ccwebPersistenceNotice':{}},7,{'content':'b','ccwebPersistenceNotice':null},8]}");
        assertThat(messages).extracting(SavedMessage::content).containsExactly("a", "b");
        assertThat(snapshot.unusable())
                .isEqualTo("2 of the snapshot's messages cannot be used; the first is message 1: it is not an object");
        assertThat(read("{'messages':[{}]}").unusable()).isNull();
        assertThatThrownBy(() -> read("{'codexThreadId':'a/b c','messages':[]}"))
                .hasMessage("codexThreadId is not a thread id");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            bash -lc 'a \\"b'   | a \\"b
            bash -lc "a \\"b\\n" | a "b\\n
            bash -lc a\\ b       | a b
            bash -lc a\\         | a\\
            bash -lc 'a' b       | bash -lc 'a' b
            bash -lc 'a          | bash -lc 'a
            """)
    void theShellAroundACommandGoesWithItsQuoting(String line, String script) {
        assertThat(SavedCall.withoutShell(line)).isEqualTo(script);
    }
}
