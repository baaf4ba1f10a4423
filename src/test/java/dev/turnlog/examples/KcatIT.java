package dev.turnlog.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Table;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("examples")
class KcatIT {
    @Test
    void theLineThatOpensThePagePrintsTheCommittedTurns(@TempDir Path folder) throws IOException {
        try (var turnlog = new Following(folder)) {
            turnlog.abort(Table.TURNS, "aborted/t1", "{\"thread_id\":\"aborted\",\"turn_id\":\"t1\"}");
            Script.legacy(1).turns("a", "ü").write(turnlog.home);
            Script.paginated(2).start().user("still running").write(turnlog.home);
            turnlog.awaitFiles();

            Launcher.Running kcat = Manual.run(turnlog.shell, "Tables");

            assertThat(kcat.status()).as(kcat.err()).isZero();
            var latest = new HashMap<List<JsonNode>, ObjectNode>();
            Following.rows(kcat.out())
                    .forEach(row -> latest.put(List.of(row.get("thread_id"), row.get("turn_id")), row));
            assertThat(latest.values()).hasSize(3).containsExactlyInAnyOrderElementsOf(turnlog.export(Table.TURNS));
        }
    }
}
