package dev.turnlog.transcript;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.support.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinesTest {
    private static List<String> visited(String text, int limit) throws IOException {
        var seen = new ArrayList<String>();
        Lines.read(
                new ByteArrayInputStream(text.getBytes(UTF_8)),
                limit,
                (line, start, end, ended) -> seen.add(start + "-" + end + (ended ? " " : " torn ")
                        + (line == null ? "too long" : new String(line, UTF_8).strip())));
        return seen;
    }

    private static ParsedLine<String> parsed(String line) {
        return ParsedLine.of(
                new ByteArrayInputStream(line.getBytes(UTF_8)),
                object -> Json.read(object, Json.Shape.WHOLE).toString());
    }

    @Test
    void aLineIsHeldUpToTheLimitAndOnlyMeasuredPastIt() throws IOException {
        assertThat(visited("abc\n\nabcd\nxyz\nabcd", 4))
                .containsExactly("0-4 abc", "4-5 ", "5-10 too long", "10-14 xyz", "14-18 torn abcd");
        assertThat(visited("a\nabcde", 4)).containsExactly("0-2 a", "2-7 torn too long");
        assertThat(visited("a\n", 4)).containsExactly("0-2 a");
        assertThat(visited("", 4)).isEmpty();
    }

    @Test
    void aBlankLineHasNoFaultAndALineWithMoreKeepsItsValue() {
        assertThat(parsed(" \r\n").isBlank()).isTrue();
        assertThat(parsed("{}")).isEqualTo(new ParsedLine<>("{}", null));
        assertThat(parsed("[]")).isEqualTo(new ParsedLine<>(null, "not a JSON object"));
        assertThat(List.of(parsed("{}{}"), parsed("{} ?")))
                .containsOnly(new ParsedLine<>("{}", "more follows the line's JSON value"));
        assertThat(List.of(parsed("{}"), parsed("[]"), parsed("{\"a"))).noneMatch(ParsedLine::isBlank);
    }
}
