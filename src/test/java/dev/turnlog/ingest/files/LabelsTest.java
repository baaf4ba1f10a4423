package dev.turnlog.ingest.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.support.Labels;
import dev.turnlog.support.WrongInput;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LabelsTest {
    @TempDir
    Path folder;

    private List<Map<String, String>> labelsOf(String pattern) {
        return new PathPattern(folder + pattern)
                .matches((path, cause) -> {}).stream()
                        .map(PathPattern.Match::labels)
                        .toList();
    }

    @Test
    void aNameInAPatternIsALabel() throws IOException {
        Files.createDirectories(folder.resolve("red/kim.lee-2026.tar.gz"));
        Files.createDirectories(folder.resolve("blue/José $1-2025.tar.gz"));
        assertThat(labelsOf("/{team}/{owner}-20??.tar.gz"))
                .containsExactly(Map.of("team", "blue", "owner", "José $1"), Map.of("team", "red", "owner", "kim.lee"));
        assertThat(labelsOf("/{red,green}/*")).as("a choice is still a choice").containsExactly(Map.of());
    }

    @Test
    void theLimitsHoldAtTheirEdges() {
        List<String> most = IntStream.range(0, Labels.MOST)
                .mapToObj(n -> "n".repeat(61) + (10 + n) + "=" + "😀".repeat(Labels.VALUE_CHARS))
                .toList();
        assertThat(Labels.parse(most)).hasSize(Labels.MOST);
        assertThat(Labels.parse(List.of("url=a=b", "url=a=b"))).isEqualTo(Map.of("url", "a=b"));
        for (List<String> wrong : List.of(
                Stream.concat(most.stream(), Stream.of("a=b")).toList(),
                List.of("n".repeat(64) + "=a"),
                List.of("a=" + "x".repeat(201)),
                List.of("a="),
                List.of("a"),
                List.of("1=a"),
                List.of("a=\n"),
                List.of("a=1", "a=2"))) {
            assertThatThrownBy(() -> Labels.parse(wrong)).isInstanceOf(WrongInput.class);
        }
    }
}
