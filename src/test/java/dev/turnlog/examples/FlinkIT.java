package dev.turnlog.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Table;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("examples")
class FlinkIT {
    private static final Pattern CHANGE = Pattern.compile("([+-])[IUD]\\[(.*)]\n");

    private static Script spend(Script rollout, String model, long tokens) {
        return rollout.start()
                .line("turn_context", "{'model':'%s'}".formatted(model))
                .user("go")
                .say("Done")
                .tokens(tokens)
                .complete();
    }

    @Test
    void theSumsFollowRowsThatAreAddedChangedAndDeleted(@TempDir Path folder) throws IOException {
        try (var turnlog = new Following(folder);
                var flink = Manual.run(turnlog.shell, "Tokens by model, in Flink SQL")) {
            turnlog.abort(Table.USAGE, "aborted", "{\"model\":\"aborted\",\"input_tokens\":1}");
            Script one = spend(spend(Script.legacy(1), "large", 1000), "small", 200);
            one.write(turnlog.home);
            spend(spend(Script.paginated(2), "large", 3_000_000_000L), "rare", 50)
                    .write(turnlog.home);
            assertThat(awaitEquality(turnlog, flink)).hasSize(3).anyMatch(row -> row.startsWith("large, 3000001000,"));

            // The first request changes a row, and the second falls in a new quarter of an hour.
            spend(one, "small", 30).now = Script.START.plusSeconds(3600);
            spend(one, "small", 4).append(turnlog.home);
            assertThat(awaitEquality(turnlog, flink)).contains("small, 234, 117, 23, 2026-01-02T04:00:00Z");

            spend(Script.paginated(2), "large", 7).write(turnlog.home);
            assertThat(awaitEquality(turnlog, flink)).hasSize(2).anyMatch(row -> row.startsWith("large, 1007,"));
        }
    }

    private static List<String> awaitEquality(Following turnlog, Launcher.Running flink) {
        turnlog.awaitFiles();
        var expected = new ArrayList<String>();
        turnlog.export(Table.USAGE).stream()
                .collect(Collectors.groupingBy(row -> row.get("model").asText()))
                .forEach((model, rows) -> expected.add("%s, %d, %d, %d, %s"
                        .formatted(
                                model,
                                sum(rows, "input_tokens"),
                                sum(rows, "cached_input_tokens"),
                                sum(rows, "output_tokens"),
                                Collections.max(rows.stream()
                                        .map(row -> Instant.parse(
                                                row.get("period_start").asText()))
                                        .toList()))));
        Manual.await(flink, () -> assertThat(result(flink.out())).containsExactlyInAnyOrderElementsOf(expected));
        return expected;
    }

    private static long sum(List<ObjectNode> rows, String column) {
        return rows.stream().mapToLong(row -> row.get(column).asLong()).sum();
    }

    /** The rows that stand after the changes that Flink has printed. */
    private static List<String> result(String changes) {
        var rows = new ArrayList<String>();
        CHANGE.matcher(changes).results().forEach(change -> {
            if (change.group(1).equals("+")) {
                rows.add(change.group(2));
            } else {
                rows.remove(change.group(2));
            }
        });
        return rows;
    }
}
