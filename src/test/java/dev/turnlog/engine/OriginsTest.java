package dev.turnlog.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Table;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.Control;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Input;
import dev.turnlog.records.OriginReport;
import dev.turnlog.records.Topic;
import dev.turnlog.support.Labels;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Script;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OriginsTest {
    private final Partition partition = new Partition();
    private final Script rollout = Script.legacy(1).turns("a");

    private List<Input> from(String host) {
        return Ranges.of(rollout, host, false).whole();
    }

    private List<Input> label(String host, String owner, long version) {
        return List.of(new OriginReport(
                rollout.id, host, null, new Attribution(Map.of("team", "x", "owner", owner), "token", version), null));
    }

    private List<String> rows() {
        return partition.output.rows(Table.ORIGINS).stream()
                .map(row -> row.host() + " " + row.owner() + " " + row.isFirst())
                .toList();
    }

    @Test
    void theFirstHostStaysFirstWhateverItsName() {
        partition.send(label("zoo", "kim", 5)).send(from("zoo")).send(from("ant"));
        assertThat(rows()).containsExactly("ant null false", "zoo kim true");
        List<OriginRow> before = partition.output.rows(Table.ORIGINS);
        assertThat(before.get(1))
                .isEqualTo(new OriginRow(
                        rollout.id,
                        "zoo",
                        "/codex/" + rollout.fileName(),
                        "kim",
                        "{\"owner\":\"kim\",\"team\":\"x\"}",
                        "token",
                        Instant.ofEpochMilli(1000),
                        true,
                        "[]"));
        partition.rebuild(Control.RebuildRequest.ALL);
        assertThat(partition.output.rows(Table.ORIGINS)).isEqualTo(before);
    }

    @Test
    void theLaterLabelsCountInAnyOrder() {
        partition.send(from("a")).send(label("a", "lee", 7)).send(label("a", "kim", 5));
        assertThat(rows()).containsExactly("a lee true");
    }

    @Test
    void theTimeThatTravelsWithACopyOutranksTheCopysOwn() {
        partition
                .send(from("late"))
                .send(List.of(OriginReport.firstSeen(rollout.id, "early", 10)))
                .send(from("early"));
        assertThat(rows()).containsExactly("early null true", "late null false");
    }

    @Test
    void aThreadOfAnEarlierReleaseGetsItsOriginsByTheRebuild() {
        partition.send(from("zoo")).send(from("ant"));
        partition.keys().stream()
                .filter(key -> key.matches(".*/(origin|row/origins)/.*"))
                .forEach(key -> partition.store.put(key, null));
        partition.output.table(Topic.ORIGINS).clear();
        partition.outdate(rollout.id);
        partition.send(Ranges.of(rollout.turns("b"), "ant", false).whole());
        assertThat(rows()).containsExactly("ant null true");
        partition.rebuild(Control.RebuildRequest.OUTDATED);
        assertThat(rows()).containsExactly("ant null false", "zoo null true");
    }

    @Test
    void labelsPastTheirLimitsAreADeadLetter() {
        partition.send(label("a", "x".repeat(Labels.VALUE_CHARS + 1), 1));
        assertThat(rows()).isEmpty();
        assertThat(partition.output.deadLetters()).hasSize(1);
    }

    @Test
    void anErasureTakesTheRows() {
        partition.send(from("a")).erase(Erasure.of(rollout.id, Erasure.Reason.NAMED));
        assertThat(rows()).isEmpty();
    }
}
