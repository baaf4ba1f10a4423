package dev.turnlog.transcript.codex;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ScriptTokensTest {
    private static List<String> commands(String source) {
        var script = new ScriptTokens(source);
        return IntStream.concat(script.valuesOf("cmd"), script.valuesOf("command"))
                .sorted()
                .mapToObj(script::literalAt)
                .flatMap(Optional::stream)
                .toList();
    }

    static Stream<Arguments> scripts() {
        return Stream.of(
                Arguments.of(
                        "run({cmd: 'a'}); run({\"command\":\"b\", x: 1}); run([{cmd:`c`}])", List.of("a", "b", "c")),
                Arguments.of(
                        "// run({cmd: 'no'})\n/* {cmd: 'no'} */ run({cmd: /* x */ 'yes'}) /*/ {cmd: 'no'}",
                        List.of("yes")),
                Arguments.of("say(\"{cmd: 'no'}\"); run({cmd: 'http://x // y'})", List.of("http://x // y")),
                Arguments.of(
                        "run({cmd: 'a\\'b\\n\\t\\x41\\u0042\\u{1F600}\\\\\\q\\0\\u{FFFFFF}'})",
                        List.of("a'b\n\tAB😀\\q\0")),
                Arguments.of("run({cmd: 'a\\\nb\\\r\nc'})", List.of("abc")),
                Arguments.of(
                        "run({cmd: 'a' + \"b\" + `c`}); run({cmd: 'no' + x}); run({cmd: 'no'.trim()}); run({cmd: x})",
                        List.of("abc")),
                Arguments.of(
                        "run({cmd: `no ${x}`}); say(`${run({cmd: 'inner'})} {cmd: 'no'}`); run({cmd: `a $b\nc`})",
                        List.of("inner", "a $b\nc")),
                Arguments.of("run({cmd: String.raw`a\\n\\`b`}); run({cmd: Other.raw`no`})", List.of("a\\n\\`b")),
                Arguments.of(
                        "x = /['\"/]\\/'/; run({cmd: 'a'}); return /'/.test(x) && run({cmd: 'b'})", List.of("a", "b")),
                Arguments.of(
                        "x = a / 2; run({cmd: 'a'}); x = (a) / 2; run({cmd: 'b'}); x = '1' / 2; run({cmd: 'c'})",
                        List.of("a", "b", "c")),
                Arguments.of("/'/.test(x); run({cmd: 'a'}); x = /open\nrun({cmd: 'b'})", List.of("a", "b")),
                Arguments.of("say('open\n); run({cmd: 'a'}); run({mycmd: 'no', cmd: 'b'", List.of("a", "b")));
    }

    @ParameterizedTest
    @MethodSource("scripts")
    void onlyALiteralValueIsACommand(String source, List<String> expected) {
        assertThat(commands(source)).isEqualTo(expected);
    }

    @Test
    void noTextMakesItFail() {
        var random = new Random(1);
        String signs = "'\"`\\/*${}[]\nux0 :+";
        for (int i = 0; i < 5000; i++) {
            String source = random.ints(random.nextInt(30), 0, signs.length())
                    .mapToObj(at -> signs.substring(at, at + 1))
                    .collect(Collectors.joining());
            assertThat(new ScriptTokens(source).tokens)
                    .allMatch(token -> token.start() < token.end() && token.end() <= source.length());
        }
        assertThat(commands("`${".repeat(100_000))).isEmpty();
    }
}
