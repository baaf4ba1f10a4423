package dev.turnlog.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.HomeArchive;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.ingest.remote.GatewayClient;
import dev.turnlog.ingest.remote.GatewayUplink;
import dev.turnlog.ingest.remote.HttpRoute;
import dev.turnlog.ingest.remote.Parcel;
import dev.turnlog.ingest.remote.Protocol;
import dev.turnlog.ingest.ship.ShipReport;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.ingest.ship.Uplink;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.OriginRow;
import dev.turnlog.model.Table;
import dev.turnlog.ops.Metrics;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.records.Input;
import dev.turnlog.records.Topic;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.server.Access;
import dev.turnlog.server.TokenFile;
import dev.turnlog.server.WebServer;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Pipeline;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A gateway on a real broker, and senders of it. */
abstract class Gatewayed {
    final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    final List<String> notices = new CopyOnWriteArrayList<>();
    final int port = Uncheck.get(Ports::free);
    final String url = "http://127.0.0.1:" + port;
    HomeArchive.Bounds bounds = HomeArchive.Bounds.UPLOAD;
    Pipeline pipeline;
    Gateway gateway;
    WebServer server;

    @TempDir
    Path folder;

    @BeforeEach
    void start() throws IOException {
        pipeline = new Pipeline(folder);
        ObjectNode tokens = Script.json(
                "{'kim':{'labels':{'owner':'kim'}},'kim-desk':{'labels':{'owner':'kim'}},'lee':{'labels':{'owner':'lee'}},'ci':{},'reader':{}}");
        tokens.forEachEntry((name, entry) ->
                ((ObjectNode) entry).put("token", tokenOf(name)).put("scope", name.equals("reader") ? "all" : "ship"));
        Files.writeString(folder.resolve("tokens"), tokens.toString());
        open();
    }

    static String tokenOf(String name) {
        return Hashes.uuid(name);
    }

    void open() throws IOException {
        gateway = new Gateway(pipeline.cluster, bounds);
        server = new WebServer(
                new Access(
                        InetAddress.getLoopbackAddress(),
                        port,
                        new TokenFile(folder.resolve("tokens"), notice -> {}),
                        Set.of()),
                null,
                gateway,
                new Metrics().gateway(gateway),
                Prices.listed());
        Wait.until(() -> gateway.problem() == null);
    }

    void shut() {
        server.close();
        gateway.close();
    }

    @AfterEach
    void stop() {
        shut();
        pipeline.close();
    }

    Uplink uplink(String token, String host, boolean patient) throws IOException {
        return GatewayUplink.connect(
                new GatewayClient(new HttpRoute(url, null, Map.of()), tokenOf(token), host), patient, notices::add);
    }

    static Folders labelled(Folders folders, Map<String, String> labels) {
        return new Folders(folders.homes(), folders.snapshots(), List.of(), labels, PrivatePlaces.NONE);
    }

    /** Ships once, and waits until the history has it. */
    ShipReport ship(String token, String host, Folders folders, boolean isFinal) throws Exception {
        try (var shipper = new Shipper(
                uplink(token, host, false),
                new Shipper.Options(folders, host, false, Shipper.LIVE_WINDOW_BYTES, isFinal),
                notices::add)) {
            shipper.run(() -> false);
            pipeline.drain();
            return shipper.report();
        }
    }

    ShipReport ship(String token, String host) throws Exception {
        return ship(token, host, pipeline.folders(), false);
    }

    AutoCloseable follow(String token, String host) throws IOException {
        var stop = new AtomicBoolean();
        var shipper = new Shipper(
                uplink(token, host, true),
                new Shipper.Options(pipeline.folders(), host, true, Shipper.LIVE_WINDOW_BYTES),
                notices::add);
        var running = new FutureTask<>(() -> {
            try (shipper) {
                shipper.run(stop::get);
            }
            return null;
        });
        new Thread(running).start();
        return () -> {
            stop.set(true);
            running.get();
        };
    }

    HttpResponse<String> post(String token, String pathAndQuery, byte[] body, String version) throws Exception {
        return http.send(
                HttpRequest.newBuilder(URI.create(url + pathAndQuery))
                        .header("Authorization", "Bearer " + tokenOf(token))
                        .header(Protocol.VERSION_HEADER, version)
                        .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
    }

    HttpResponse<String> send(String token, String host, List<Parcel> parcels) throws Exception {
        return post(token, Protocol.RECORDS_PATH + "?host=" + host, Parcel.pack(parcels), "1");
    }

    static List<Parcel> parcels(List<Input> inputs) {
        return inputs.stream()
                .map(input -> Parcel.of(input.topic(), input.key(), input))
                .toList();
    }

    List<OriginRow> origins() {
        return List.copyOf(
                TopicScan.table(pipeline.cluster, Topic.ORIGINS, (key, value) -> RowCodec.decode(value, Table.ORIGINS))
                        .values());
    }

    String recordsOf(Topic... topics) {
        var all = new StringBuilder();
        for (Topic topic : topics) {
            TopicScan.toEnd(
                    pipeline.cluster,
                    pipeline.cluster.partitions(topic),
                    record -> all.append(record.value() == null ? "" : new String(record.value(), UTF_8)));
        }
        return all.toString();
    }
}
