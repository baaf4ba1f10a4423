package dev.turnlog.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.luben.zstd.Zstd;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.remote.GatewayClient;
import dev.turnlog.ingest.remote.GatewayUplink;
import dev.turnlog.ingest.remote.HttpRoute;
import dev.turnlog.ingest.remote.Parcel;
import dev.turnlog.ingest.remote.Protocol;
import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.StoredSettings;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Table;
import dev.turnlog.ops.FleetStatus;
import dev.turnlog.ops.Metrics;
import dev.turnlog.ops.PromptList;
import dev.turnlog.ops.Replay;
import dev.turnlog.ops.Verifier;
import dev.turnlog.ops.erasure.ReshipCheck;
import dev.turnlog.records.Attribution;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.OriginReport;
import dev.turnlog.records.Redaction;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.Topic;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.runtime.processor.StreamsRunner;
import dev.turnlog.support.Records;
import dev.turnlog.testing.Erasing;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Issuer;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Secrets;
import dev.turnlog.testing.Story;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class GatewayTest extends Gatewayed {
    private final Script rollout = Script.legacy(1).turns("a");

    private void prompt(Script thread, String text) throws IOException {
        Files.writeString(
                pipeline.home.resolve("history.jsonl"),
                Script.json("{'session_id':'%s','ts':1}".formatted(thread.id)).put("text", text) + "\n",
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    @Test
    void itGivesTheHistoryOfTheFilesAndASecondRunSendsNothing() throws Exception {
        var random = new Random(1);
        Secrets.Secret secret = Secrets.of("npm-token", 1);
        for (int n = 2; n < 12; n++) {
            var story = new Story(n, random);
            story.rollout.write(pipeline.home);
            story.saves.get(0).with("{'id':'s%d'}".formatted(n)).write(pipeline.snapshots);
        }
        rollout.turn(secret.text(), "x".repeat(9 << 20)).write(pipeline.home);
        prompt(rollout, secret.text());
        Files.writeString(
                pipeline.home.resolve("session_index.jsonl"),
                "{\"id\":\"%s\",\"thread_name\":\"Named\"}\nbroken\n".formatted(rollout.id));
        Folders folders = labelled(pipeline.folders(), Map.of("owner", "boss", "team", "red"));
        assertThat(ship("kim", "laptop", folders, false).masks).containsOnlyKeys("npm-token");
        assertThat(Verifier.verify(pipeline.cluster, folders, notice -> {}))
                .isEqualTo(new Verifier.Verdict(11, new TreeMap<>(), new TreeMap<>(), 0, true));
        assertThat(recordsOf(Topic.values())).doesNotContain(secret.core());
        assertThat(PromptList.find(pipeline.cluster, "")).hasSize(1);
        assertThat(recordsOf(Topic.DEAD_LETTERS)).contains("broken");
        assertThat(origins())
                .hasSize(11)
                .allSatisfy(row -> assertThat(List.of(row.host(), row.labels(), row.shippedBy(), row.isFirst()))
                        .containsExactly("laptop", "{\"owner\":\"kim\",\"team\":\"red\"}", "kim", true));
        assertThat(FleetStatus.read(pipeline.cluster, Instant.now()).hosts())
                .extracting(FleetStatus.Host::state)
                .containsExactly(FleetStatus.Liveness.STOPPED);

        shut();
        open();
        Map<TopicPartition, Long> ends = new ProcessorGroup(pipeline.cluster).inputEnds();
        assertThat(ship("kim", "laptop", folders, false).prompts.sum()).isZero();
        assertThat(new ProcessorGroup(pipeline.cluster).inputEnds()).isEqualTo(ends);
        assertThat(ship("kim", "laptop", labelled(folders, Map.of("team", "blue")), false)
                        .bytesSent
                        .sum())
                .isZero();
        assertThat(origins()).extracting(OriginRow::labels).containsOnly("{\"owner\":\"kim\",\"team\":\"blue\"}");
    }

    @Test
    void aJobShipsWithItsPlatformsIdentityToken() throws Exception {
        try (var issuer = new Issuer()) {
            Files.writeString(
                    folder.resolve("tokens"),
                    Script.json(
                                    "{'ci':{'issuer':'%s','audience':'turnlog','name':'{repository}','scope':'ship','labels':{'owner':'{repository}'}}}"
                                            .formatted(issuer.url))
                            .toString());
            rollout.write(pipeline.home);
            var client = new GatewayClient(
                    new HttpRoute(url, null, Map.of()), issuer.token("{'repository':'acme/web'}"), "runner");
            try (var shipper = new Shipper(
                    GatewayUplink.connect(client, false, notices::add),
                    new Shipper.Options(pipeline.folders(), "runner", false, Shipper.LIVE_WINDOW_BYTES, true),
                    notices::add)) {
                shipper.run(() -> false);
            }
            pipeline.awaitFiles();

            assertThat(origins())
                    .extracting(OriginRow::shippedBy, OriginRow::labels)
                    .containsExactly(tuple("ci/acme/web", "{\"owner\":\"acme/web\"}"));
        }
    }

    @Test
    void aTokenAddsOnlyToItsOwnThreadsOrItsOwners() throws Exception {
        rollout.write(pipeline.home);
        ship("kim", "laptop");
        Export before = pipeline.export();
        rollout.start().user("intruder").write(pipeline.home);
        Saved.of(rollout, "intruder").write(pipeline.snapshots);
        prompt(rollout, "intruder");
        Script own = Script.legacy(2).turns("own");
        own.write(pipeline.home);
        for (String token : List.of("lee", "ci")) {
            ShipReport report = ship(token, "laptop", labelled(pipeline.folders(), Map.of("owner", "kim")), true);
            assertThat(report.ofOthers).contains(rollout.id);
        }
        assertThat(pipeline.export().only(rollout.id)).isEqualTo(before);
        assertThat(recordsOf(Topic.values())).doesNotContain("intruder");
        assertThat(origins()).extracting(OriginRow::owner).containsExactly("kim", "lee");
        assertThat(notices).anyMatch(line -> line.contains(rollout.id + ": another sender"));

        assertThat(ship("kim-desk", "desk").ofOthers).containsExactly(own.id);
        assertThat(pipeline.export().only(rollout.id).texts()).contains("intruder");
        assertThat(origins())
                .extracting(row -> row.host() + " " + row.isFirst())
                .containsExactly("desk false", "laptop true", "laptop true");
    }

    @Test
    void aThreadIsTakenBeforeAnyProcessorHasSeenItAndAcrossARestart() throws Exception {
        pipeline.processing.close();
        assertThat(send("kim", "a", parcels(Ranges.of(rollout, "a", false).whole()))
                        .body())
                .contains("\"refused\":[]");
        shut();
        open();
        assertThat(send("lee", "b", parcels(Ranges.of(rollout, "b", false).whole()))
                        .body())
                .contains("\"refused\":[{\"threadId\":\"" + rollout.id);
    }

    @Test
    void aThreadThatCameStraightToKafkaIsItsOwnersOnceItHasOne() throws Exception {
        rollout.write(pipeline.home);
        pipeline.backfill("laptop", pipeline.folders());
        assertThat(ship("kim", "laptop").ofOthers).containsExactly(rollout.id);
        pipeline.backfill("laptop", labelled(pipeline.folders(), Map.of("owner", "kim")));
        assertThat(ship("kim", "laptop").bytesSent.sum()).isZero();
        assertThat(origins()).extracting(OriginRow::shippedBy).containsExactly("kim");
    }

    @Test
    void aSenderLearnsNothingOfOthersThoughItTakesTheirHostsName() throws Exception {
        rollout.write(pipeline.home);
        prompt(rollout, "a");
        ship("kim", "laptop");
        assertThat(Script.json(send("kim", "laptop", List.of()).body())
                        .path("records")
                        .findValuesAsText("topic"))
                .contains("files", "hosts");
        assertThat(Script.json(send("lee", "laptop", List.of()).body()).path("records"))
                .isEmpty();
        assertThat(Script.json(send("kim", "desk", List.of()).body()).path("records"))
                .isEmpty();
        assertThat(http.send(
                                HttpRequest.newBuilder(URI.create(url + "/metrics"))
                                        .header("Authorization", "Bearer " + tokenOf("kim"))
                                        .build(),
                                HttpResponse.BodyHandlers.ofString())
                        .statusCode())
                .isEqualTo(403);
    }

    @Test
    void theTokensLabelsGoOnRecordWhateverItsSenderSays() throws Exception {
        send("kim", "a", parcels(Ranges.of(rollout, "a", false).whole()));
        pipeline.drain();
        OriginRow first = origins().get(0);
        assertThat(first.owner() + " " + first.shippedBy()).isEqualTo("kim kim");
        send(
                "kim-desk",
                "b",
                parcels(List.of(new OriginReport(
                        rollout.id, "b", null, new Attribution(Map.of("owner", "lee"), "lee", Long.MAX_VALUE), 1L))));
        pipeline.drain();
        assertThat(origins())
                .startsWith(first)
                .last()
                .satisfies(
                        row -> assertThat(row.owner() + " " + row.shippedBy()).isEqualTo("kim kim-desk"));
    }

    @Test
    void whatNoShipperSendsIsRefused() throws Exception {
        RolloutRange range =
                (RolloutRange) Ranges.of(rollout, "a", false).whole().get(0);
        for (Parcel wrong : List.of(
                Parcel.of(Topic.HISTORY, rollout.id, range),
                Parcel.of(Topic.RECEIPTS, rollout.id, null),
                Parcel.of(Topic.ERASURES, rollout.id, Erasure.of(rollout.id, Erasure.Reason.NAMED)),
                Parcel.of(Topic.ROLLOUT_EVENTS, Script.id(2), range),
                Parcel.of(Topic.ROLLOUT_EVENTS, rollout.id, Records.with(range, "writerEpoch", 9L)),
                parcels(Ranges.of(rollout, "b", false).whole()).get(0),
                new Parcel(Topic.ROLLOUT_EVENTS, rollout.id, new byte[20]),
                Parcel.of(Topic.SNAPSHOTS, "!0/x", null),
                Parcel.of(Topic.PROMPTS, rollout.id + "/x/0", null),
                Parcel.of(Topic.HOSTS, "writer/" + rollout.id, new HostRecord.WriterClaim(rollout.id, 9)),
                Parcel.of(Topic.DEAD_LETTERS, rollout.id + "/x/1+2", null))) {
            assertThat(send("kim", "a", List.of(wrong)).statusCode())
                    .as("%s", wrong)
                    .isEqualTo(400);
        }
        String path = Protocol.RECORDS_PATH + "?host=a";
        byte[] whole = Parcel.pack(parcels(List.of(range)));
        for (byte[] body : List.of(
                new byte[50],
                Arrays.copyOf(whole, whole.length - 5),
                Zstd.compress(new byte[Protocol.REQUEST_BYTES + 1]))) {
            assertThat(post("kim", path, body, "1").statusCode()).isEqualTo(400);
        }
        assertThat(post("kim", path, whole, "0"))
                .satisfies(answer ->
                        assertThat(answer.statusCode() + answer.body()).contains("426", "this shipper is too old"));
        assertThat(post("kim", path, whole, "2").body()).contains("upgrade the gateway");
        assertThat(post("reader", path, whole, "1").statusCode()).isEqualTo(403);
        assertThatThrownBy(() -> uplink("nobody", "a", true)).hasMessageContaining("refuses the token");
        assertThat(recordsOf(Topic.ROLLOUT_EVENTS, Topic.RECEIPTS, Topic.HOSTS)).isEmpty();
    }

    @Test
    void aFollowerLosesNothingToAnOutageAndFollowsErasuresAndNewRules() throws Exception {
        rollout.write(pipeline.home);
        prompt(rollout, "typed");
        try (AutoCloseable shipper = follow("kim", "laptop")) {
            pipeline.awaitFiles();
            shut();
            rollout.turns("during").append(pipeline.home);
            Wait.until(() -> notices.stream().anyMatch(line -> line.contains("no gateway answers")));
            open();
            assertThat(pipeline.awaitFiles().texts()).contains("during");

            assertThat(new ReshipCheck(pipeline.cluster).wouldLose(Set.of(rollout.id)))
                    .isEmpty();
            new Erasing(pipeline).run(Erasure.of(rollout.id, Erasure.Reason.RESHIP));
            pipeline.awaitFiles();
            Wait.until(() -> PromptList.find(pipeline.cluster, "typed").size() == 1
                    && origins().stream().anyMatch(row -> "kim".equals(row.owner())));

            StoredSettings.store(pipeline.cluster, Redaction.DEFAULT.changed(false, true, List.of("during")));
            Wait.until(() -> !pipeline.export().texts().contains("during"));

            new Erasing(pipeline).run(Erasure.of(rollout.id, Erasure.Reason.NAMED));
            rollout.turns("afterwards").append(pipeline.home);
            Script.legacy(2).turns("marker").write(pipeline.home);
            Wait.until(() -> pipeline.export().texts().contains("marker"));
        }
        assertThat(ship("lee", "other").ofOthers).doesNotContain(rollout.id);
        assertThat(recordsOf(Topic.ROLLOUT_EVENTS)).doesNotContain("afterwards");
    }

    @Test
    void anErasureOfAnotherThreadAndAReplayKeepWhoWasFirst() throws Exception {
        rollout.write(pipeline.home);
        IntStream.range(2, 8).forEach(n -> Script.legacy(n).turns("x").write(pipeline.home));
        ship("kim", "zoo");
        ship("kim-desk", "ant");
        List<String> doomed = IntStream.range(2, 7).mapToObj(Script::id).toList();
        new Erasing(pipeline)
                .run(doomed.stream()
                        .map(id -> Erasure.of(id, Erasure.Reason.NAMED))
                        .toArray(Erasure[]::new));
        List<OriginRow> kept = origins().stream()
                .filter(row -> row.threadId().equals(rollout.id))
                .toList();
        assertThat(kept).extracting(OriginRow::isFirst).containsExactly(false, true);
        try (Cluster fresh = Cluster.connect(Pipeline.newSet())) {
            var replay = new Replay(pipeline.cluster, fresh, List.of(Script.id(7)));
            replay.prepare(null, new TopicSetup.Layout(3, null), notice -> {});
            replay.copyInput(() -> false, left -> {});
            try (var processing = new Processing(
                    fresh, new StreamsRunner.Options(folder.resolve("fresh"), true, false, 0, null), notice -> {})) {
                processing.drain(() -> false, lag -> {});
            }
            assertThat(TopicScan.table(fresh, Topic.ORIGINS, (key, value) -> RowCodec.decode(value, Table.ORIGINS))
                            .values())
                    .containsExactlyElementsOf(kept);
        }
    }

    @Test
    void aFinalRunEndsItsTurnAndItsHostRaisesNoAlert() throws Exception {
        rollout.start().user("b").write(pipeline.home);
        ship("ci", "runner", pipeline.folders(), true);
        assertThat(pipeline.export().thread().path("status").asText()).isEqualTo("interrupted");
        assertThat(Verifier.verify(pipeline.cluster, pipeline.folders(), notice -> {})
                        .agreed())
                .isOne();
        assertThat(FleetStatus.read(pipeline.cluster, Instant.now().plus(Duration.ofHours(23)))
                        .hosts())
                .hasSize(1);
        assertThat(FleetStatus.read(pipeline.cluster, Instant.now().plus(Duration.ofHours(25)))
                        .hosts())
                .isEmpty();
        try (Metrics metrics = new Metrics().totals(pipeline.cluster)) {
            assertThat(metrics.scrape()).contains("turnlog_threads").doesNotContain("runner");
        }
    }

    @Test
    void aSenderThatHoldsItsPlacesLeavesRoomForOthers() throws Exception {
        var stalled = new ArrayList<Socket>();
        try {
            for (int n = 0; n < 4; n++) {
                stalled.add(new Socket(InetAddress.getLoopbackAddress(), port));
                stalled.get(n)
                        .getOutputStream()
                        .write(("POST " + Protocol.RECORDS_PATH
                                        + "?host=a HTTP/1.1\r\nHost: turnlog.example\r\nTurnlog-Protocol: 1\r\nAuthorization: Bearer "
                                        + tokenOf("ci") + "\r\nContent-Length: 999999\r\nExpect: 100-continue\r\n\r\n")
                                .getBytes(UTF_8));
                assertThat(new String(stalled.get(n).getInputStream().readNBytes(12), UTF_8))
                        .endsWith("100");
            }
            List<Parcel> large = parcels(Ranges.of(Script.legacy(1).turns("x".repeat(100_000)), "a", false)
                    .whole());
            HttpResponse<String> refusal = send("ci", "a", large);
            assertThat(refusal.statusCode()).isEqualTo(503);
            assertThat(refusal.headers().firstValue("Retry-After")).contains("1");
            assertThat(send(
                                    "ci",
                                    "a",
                                    parcels(Ranges.of(Script.legacy(2).turns("a"), "a", false)
                                            .whole()))
                            .statusCode())
                    .as("its own live lines")
                    .isEqualTo(200);
            assertThat(send("kim", "a", large).statusCode()).isEqualTo(200);
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
        Wait.until(() -> send(
                                "ci",
                                "a",
                                parcels(Ranges.of(Script.legacy(3).turns("x".repeat(100_000)), "a", false)
                                        .whole()))
                        .statusCode()
                == 200);
    }

    @Test
    void aCursorOfAnotherTopicStartsOver() throws Exception {
        rollout.write(pipeline.home);
        ship("kim", "a");
        String cursor =
                Script.json(send("kim", "a", List.of()).body()).path("cursor").asText();
        for (String given : List.of(cursor, "x" + cursor, cursor.replaceFirst("\\.\\d+", ".1"))) {
            JsonNode news = Script.json(post("kim", Protocol.RECORDS_PATH + "?host=a&cursor=" + given, new byte[0], "1")
                    .body());
            assertThat(news.path("startsOver").asBoolean())
                    .isEqualTo(!given.equals(cursor))
                    .isNotEqualTo(news.path("records").isEmpty());
        }
    }
}
