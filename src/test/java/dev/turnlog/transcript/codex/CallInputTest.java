package dev.turnlog.transcript.codex;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.CallKind;
import dev.turnlog.testing.Rules;
import dev.turnlog.transcript.Display;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CallInputTest {
    private static final String PATCH = "*** Add File: a.txt\\n+x";

    @Test
    void aNamespaceMakesACallMcpsOnlyByItsPrefix() {
        assertThat(CallInput.of("find", "mcp__docs", "", null).kind()).isEqualTo(CallKind.MCP);
        assertThat(CallInput.of("find", "docs", "", null).kind()).isEqualTo(CallKind.OTHER);
    }

    @Test
    void aPatchNamesItsFilesWhereverItStands() {
        assertThat(List.of(
                        CallInput.of("apply_patch", null, "{\"patch\":\"" + PATCH + "\"}", "/w"),
                        CallInput.of("apply_patch", null, "{\"input\":\"" + PATCH + "\"}", "/w"),
                        CallInput.of("shell", null, "[\"apply_patch\",\"" + PATCH + "\"]", "/w")))
                .extracting(CallInput::files)
                .containsOnly(List.of("/w/a.txt"));
    }

    @Test
    void anInputThatIsNoJsonIsTheCommand() {
        Display display = Rules.CODEX.display();
        assertThat(Stream.of("ls -l", " ", "{cut").map(input -> display.command("shell", input)))
                .containsExactly("ls -l", null, null);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Chunk ID: a~Process running with session ID 7~Output:~ | true
            Wall time: 1 seconds~aborted by user | true
            Command: make~Process running with session ID 7 | true
            Wall time: 1 seconds~Output:~Process running with session ID 7 | false
            It said~Process running with session ID 7 | false
            """)
    void onlyCodexsOwnHeaderLeavesACommandRunning(String output, boolean running) {
        assertThat(Markers.leavesCommandRunning(output.replace('~', '\n'))).isEqualTo(running);
    }
}
