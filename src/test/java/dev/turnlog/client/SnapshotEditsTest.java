package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.View;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Story;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class SnapshotEditsTest {
    private static Export merged(Script rollout, String snapshot) {
        var saved = new Saved(rollout.id);
        saved.json.setAll(Script.json(snapshot));
        return Rules.run("", Ranges.of(rollout).whole(), saved.chunks(1)).export(rollout.id, View.CANONICAL);
    }

    @Test
    void storedIdsAreThoseThatTheHistoryGivesAndSurviveAnEdit() {
        Script rollout = Script.legacy(1);
        String plain = Saved.of(rollout, "a", "A", "a")
                .add("user", "r", "{'crossConversation':{}}")
                .json
                .toString();
        String stored = SnapshotEdits.withStableIds(plain);
        assertThat(SnapshotEdits.withStableIds(stored)).isEqualTo(stored);
        assertThat(merged(rollout, stored.replaceAll("\"content\":\"", "$0edited "))
                        .field("id"))
                .isEqualTo(merged(rollout, plain).field("id"));
    }

    @Test
    void theMergedConversationIsTheSameAfterAnyTrim() {
        int trims = 0;
        for (int seed = 0; seed < 400; seed++) {
            var random = new Random(seed);
            var story = new Story(1, random);
            String whole = story.snapshot().json.toString();
            List<HistoryMessage> natives = Rules.run(
                            "", Ranges.of(story.rollout).whole(), List.of())
                    .read(
                            story.rollout.id,
                            conversation -> conversation
                                    .messages(View.NATIVE)
                                    .map(HistoryMessage::detached)
                                    .toList())
                    .orElseThrow();
            String trimmed = SnapshotEdits.trimmed(whole, 1 + random.nextInt(2), natives);
            Export before = merged(story.rollout, whole);
            if (!trimmed.equals(whole) && !before.warnings().contains("native_damaged")) {
                trims++;
                assertThat(Script.json(trimmed)
                                .at("/messages/0/ccwebPersistenceNotice")
                                .asBoolean())
                        .isTrue();
                assertThat(merged(story.rollout, trimmed).said().toString())
                        .as("seed %d", seed)
                        .isEqualToIgnoringWhitespace(before.said().toString());
            }
        }
        assertThat(trims).isGreaterThan(30);
    }
}
