package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.Table;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class UsageRouteTest extends Served {
    @Test
    void spendingIsChosenByItsOwnTimeAndPriced() throws Exception {
        rollout.line("turn_context", "{'model':'gpt-5.5'}")
                .start()
                .user("a")
                .say("A")
                .tokens(100_000)
                .complete();
        rollout.now = Instant.parse("2026-01-09T23:30:00Z");
        rollout.start().user("b").say("B").tokens(200).complete();
        publish(rollout, Script.legacy(2).turns("c"));
        Wait.until(() -> cache.read(
                                        rollout.id,
                                        thread -> thread.rows(Table.USAGE).count())
                                .orElse(0L)
                        == 2
                && cache.read(Script.id(2), thread -> thread.rows(Table.USAGE).count())
                                .orElse(0L)
                        == 1);

        JsonNode lately = get("/api/usage?by=day,model&from=2026-01-10&timezone=Europe/Berlin");
        assertThat(lately.path("rows")).containsExactly(Script.json("""
                {'key':'2026-01-10 gpt-5.5','inputTokens':200,'cachedInputTokens':100,'outputTokens':20,
                 'estimatedCostUsd':0.00115,'unpricedTokens':0,'keys':{'day':'2026-01-10','model':'gpt-5.5'},'ids':{'day':'2026-01-10','model':'gpt-5.5'}}"""));
        assertThat(lately.path("from").asText()).isEqualTo("2026-01-09T23:00:00Z");
        assertThat(get("/api/usage?since=2026-01-09").at("/total/inputTokens").asLong())
                .isEqualTo(100_200);

        JsonNode all = get("/api/usage?by=month&by=thread");
        assertThat(all.findValuesAsText("key")).containsExactly("2026-01 " + rollout.id, "2026-01 " + Script.id(2));
        assertThat(all.at("/rows/1/estimatedCostUsd").isNull()).isTrue();
        assertThat(all.path("unpriced")).extracting(JsonNode::asText).containsExactly("(unknown)");
        assertThat(all.path("threadsWithoutRows").asInt(-1)).isZero();

        assertThat(get("/openapi.json")
                        .at("/paths/~1api~1usage/get/responses/200/content/application~1json/schema/properties")
                        .fieldNames())
                .toIterable()
                .containsExactlyInAnyOrderElementsOf(all::fieldNames);

        for (String wrong : List.of("by=day,x", "timezone=Mars", "from=soon", "from=2026-01-03&to=2026-01-02")) {
            assertThat(request("/api/usage?" + wrong).statusCode()).as(wrong).isEqualTo(400);
        }
    }
}
