package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class LabelScopeTest extends Scoped {
    private void shipAs(String host, String owner, Script... scripts) {
        Path home = folder.resolve(host);
        Arrays.stream(scripts).forEach(script -> script.write(home));
        pipeline.backfill(
                host,
                new Folders(
                        Map.of(Rules.CODEX, List.of(home.toString())),
                        List.of(),
                        List.of(),
                        Map.of("owner", owner, "team", "red"),
                        PrivatePlaces.NONE));
    }

    private List<String> listed(String token, String query) throws Exception {
        return Script.json(request("/api/threads" + query, "Authorization", "Bearer " + token)
                        .body())
                .path("threads")
                .findValuesAsText("threadId");
    }

    @Test
    void filtersUsageAndScopesGoByTheFirstOriginAndFollowACorrection() throws Exception {
        giveTeam("{'labels':{'owner':['kim','ann'],'team':'red'}}");
        Script other = Script.legacy(2).turns("b");
        shipAs("zoo", "kim", rollout.turns("a"));
        shipAs("ant", "lee", rollout, other);
        Wait.untilAsserted(() ->
                assertThat(listed(TOKEN, "?label=owner=lee&label=team=red")).containsExactly(other.id));
        assertThat(listed(TEAM, "")).containsExactly(rollout.id);
        assertThat(request("/api/threads/" + other.id, "Authorization", "Bearer " + TEAM)
                        .statusCode())
                .isEqualTo(404);
        assertThat(get("/api/threads/" + rollout.id).path("labels"))
                .isEqualTo(Script.json("{'owner':'kim','team':'red'}"));
        assertThat(get("/api/usage?by=host,owner,label:team,label:none")
                        .path("rows")
                        .findValuesAsText("key"))
                .containsExactly("ant lee red (unknown)", "zoo kim red (unknown)");
        assertThat(get("/api/facets").path("labels").findValuesAsText("value"))
                .containsExactly("team=red", "owner=kim", "owner=lee");
        assertThat(request("/metrics").body()).doesNotContain("kim", "\"red\"");

        var client = new Client(server.url());
        client.ask("{'type':'auth','token':'%s'}".formatted(TEAM));
        client.ask("{'type':'watch_threads'}");
        shipAs("zoo", "lee");
        JsonNode frame;
        do {
            frame = client.next();
        } while (frame.path("type").asText().equals("thread_update"));
        assertThat(frame).isEqualTo(Script.json("{'type':'thread_removed','threadId':'%s'}".formatted(rollout.id)));
        assertThat(listed(TEAM, "")).isEmpty();
        shipAs("ant", "ann");
        assertThat(client.next().at("/thread/owner").asText()).isEqualTo("ann");
        assertThat(listed(TEAM, "")).containsExactly(other.id);
    }
}
