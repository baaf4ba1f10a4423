package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.testing.Planted;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.net.URLEncoder;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class SearchRouteTest extends Served {
    private Script site;

    private void publishTwo() {
        rollout.line("turn_context", "{'model':'early'}")
                .start()
                .user("Fix the invoice")
                .patch("p", "src/invoice.js")
                .tool("c", "invoice passes")
                .complete()
                .start()
                .line("turn_context", "{'model':'late'}")
                .user("Thanks")
                .complete();
        site = new Script(
                "abcd1234-0000-7000-8000-000000000002",
                false,
                "{'cwd':'/work/site','git':{'repository_url':'git@example.com:acme/site.git','branch':'next'}}");
        site.now = Script.START.plus(Duration.ofDays(2));
        publish(
                rollout,
                site.start()
                        .user("Style the page")
                        .say("The invoice looks fine")
                        .complete());
    }

    private List<String> found(String query) throws Exception {
        JsonNode page = get("/api/search?" + query);
        assertThat(page.required("total").asInt()).isEqualTo(page.path("hits").size());
        return page.path("hits")
                .valueStream()
                .map(hit -> (hit.path("threadId").asText().equals(rollout.id) ? "shop " : "site ")
                        + hit.path("field").asText())
                .toList();
    }

    @Test
    void eachFilterNarrowsTheHits() throws Exception {
        publishTwo();

        assertThat(found("q=invoice")).hasSize(3);
        for (String filter : List.of(
                "folder=/work/site",
                "repository=acme/site",
                "branch=next",
                "thread=abcd",
                "from=2026-01-03",
                "since=2026-01-03")) {
            assertThat(found("q=invoice&" + filter)).as(filter).containsExactly("site reply");
        }
        assertThat(found("q=invoice&to=2026-01-03")).hasSize(2).allMatch(hit -> hit.startsWith("shop"));
        assertThat(found("q=invoice&role=user")).containsExactly("shop prompt");
        assertThat(found("q=invoice&tool=patch")).containsExactly("shop tool_input");
        assertThat(found("q=invoice&tool=shell")).containsExactly("shop tool_output");
        assertThat(found("q=invoice&sort=newest").get(0)).isEqualTo("site reply");
        assertThat(found("q=invoice&sort=oldest").get(0)).isEqualTo("shop prompt");
        for (String filter :
                List.of("status=running", "host=other", "kind=review", "thread=ffff", "thread=abcd&to=2026-01-03")) {
            assertThat(found("q=invoice&" + filter)).as(filter).isEmpty();
        }
        for (String wrong : List.of("role=robot", "sort=up", "after=x", "from=yesterday", "after=newest.1.1.1")) {
            assertThat(get("/api/search?q=a&" + wrong).path("error").asText()).startsWith(wrong.split("=")[0]);
        }
    }

    @Test
    void aModelCountsWhenEverItWasUsedButNotInTheReleasedListFilter() throws Exception {
        publishTwo();

        assertThat(found("q=thanks&model=early")).containsExactly("shop prompt");
        assertThat(get("/api/threads?usedModel=early").findValuesAsText("threadId"))
                .containsExactly(rollout.id);
        assertThat(get("/api/threads?model=early").path("threads")).isEmpty();
        assertThat(get("/api/threads?model=late").findValuesAsText("threadId")).containsExactly(rollout.id);
    }

    @Test
    void aThreadIsFoundByItsCurrentTitleAndByTheStartOfItsId() throws Exception {
        publishTwo();
        assertThat(found("q=ABCD12")).containsExactly("site thread_id");
        assertThat(found("q=" + site.id)).containsExactly("site thread_id");
        assertThat(found("q=abc")).isEmpty();
        assertThat(found("q=style+page")).as("a title that repeats its prompt").containsExactly("site prompt");

        for (String title : List.of("Quarterly redesign", "Yearly overhaul")) {
            Planted.append(
                    pipeline.home.resolve("session_index.jsonl"),
                    Script.json("{'id':'%s','thread_name':'%s','updated_at':'%s'}"
                                    .formatted(site.id, title, Instant.now()))
                            + "\n");
            publish();
            Wait.untilAsserted(
                    () -> assertThat(found("q=" + title.replace(' ', '+'))).containsExactly("site title"));
            assertThat(get("/api/search?q=looks").at("/hits/0/title").asText()).isEqualTo(title);
        }
        assertThat(found("q=quarterly")).isEmpty();
    }

    @Test
    void facetsCountThreadsAndFollowTheFilters() throws Exception {
        publishTwo();

        JsonNode facets = get("/api/facets");
        assertThat(facets.path("hosts").toString()).isEqualTo("[{\"value\":\"host-a\",\"count\":2}]");
        assertThat(facets.path("models").findValuesAsText("value")).contains("early", "late");
        for (String[] facet :
                new String[][] {{"folders", "folder"}, {"repositories", "repository"}, {"models", "usedModel"}}) {
            for (JsonNode value : facets.path(facet[0])) {
                assertThat(get("/api/threads?" + facet[1] + "="
                                        + URLEncoder.encode(value.path("value").asText(), UTF_8))
                                .path("threads"))
                        .hasSize(value.path("count").asInt());
            }
            assertThat(facets.path(facet[0])).isNotEmpty();
        }
        assertThat(get("/api/facets?branch=next").path("folders").findValuesAsText("value"))
                .containsExactly("/work/site");
        JsonNode cut = get("/api/facets?limit=1");
        assertThat(cut.path("folders")).hasSize(1);
        assertThat(cut.at("/totals/folders").asInt()).isEqualTo(2);
    }

    @Test
    void aMisspeltParameterIsRefusedByNewRoutesAndNamedByReleasedOnes() throws Exception {
        publishTwo();

        for (String route : List.of("/api/facets", "/api/turns", "/api/calls", "/api/status", "/mcp")) {
            HttpResponse<String> response = request(route + "?statuss=running");
            assertThat(response.statusCode()).as(route).isEqualTo(400);
            assertThat(response.body()).contains("statuss");
        }
        for (String route : List.of(
                "/api/search?q=a&",
                "/api/threads?status=completed&",
                "/api/usage?",
                "/api/threads/" + site.id + "/messages?")) {
            assertThat(request(route).headers().firstValue(Parameters.UNKNOWN_HEADER))
                    .isEmpty();
            HttpResponse<String> response = request(route + "statuss=running&a%0D%0Ab:%20c=1");
            assertThat(response.statusCode()).as(route).isEqualTo(200);
            assertThat(response.body()).isEqualTo(request(route).body());
            assertThat(response.headers().firstValue(Parameters.UNKNOWN_HEADER)).contains("statuss, a%0D%0Ab%3A+c");
        }
    }
}
