package dev.turnlog.transcript.codex;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.testing.Script;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersTest {
    private final Script rollout = Script.legacy(1).turns("a");

    @TempDir
    Path home;

    private Optional<Event.Header> headerOf(String name, String text) throws IOException {
        Path file = Script.write(home.resolve(name), text.getBytes(UTF_8));
        return new Headers()
                .of(new TranscriptFile(SourceFile.of(SourceFile.Kind.ROLLOUT, CodexFormat.home(home), file)));
    }

    private static String text(Script script) {
        return new String(script.bytes(), UTF_8);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\uFEFF", "\n", "\r\n{\"timestamp\":\"20"})
    void aFirstLineThatIsStillBeingWrittenWaits(String start) throws IOException {
        assertThat(headerOf(rollout.fileName(), start)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"hello", "{torn\n", "{\"type\":\"other\"}\n"})
    void anythingElseIsRefused(String start) {
        assertThatThrownBy(() -> headerOf(rollout.fileName(), start)).hasMessageContaining("not a Codex rollout");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 8 << 10, 128 << 10})
    void aHeaderMayBeLongAndLackItsLineFeed(int chars) throws IOException {
        var script = new Script(Script.id(2), false, "{'instructions':'" + "x".repeat(chars) + "'}");
        assertThat(headerOf(rollout.fileName(), "\n" + text(script).strip())
                        .orElseThrow()
                        .threadId())
                .isEqualTo(script.id);
    }

    @Test
    void afterADamagedHeaderTheNameSaysWhoseFileItIs() throws IOException {
        String parents = "{torn\n" + text(Script.paginated(2));
        assertThat(headerOf(rollout.fileName(), parents).orElseThrow())
                .extracting(Event.Header::threadId, Event.Header::paginated)
                .containsExactly(rollout.id, true);
        assertThat(headerOf("rollout-copy.jsonl", parents).orElseThrow().threadId())
                .isEqualTo(Script.id(2));
        assertThat(headerOf(rollout.fileName(), "{torn\n" + text(rollout)))
                .isEqualTo(headerOf(rollout.fileName(), text(rollout)));

        rollout.lines.remove(0);
        assertThat(headerOf(rollout.fileName(), text(rollout)).orElseThrow().paginated())
                .isFalse();
        assertThatThrownBy(() -> headerOf("rollout-copy.jsonl", text(rollout))).isInstanceOf(RefusedFile.class);
    }
}
