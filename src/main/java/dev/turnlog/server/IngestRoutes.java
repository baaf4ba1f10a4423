package dev.turnlog.server;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.gateway.Gateway;
import dev.turnlog.gateway.Upload;
import dev.turnlog.ingest.files.HomeArchive;
import dev.turnlog.ingest.remote.Protocol;
import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.read.query.Arguments;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.Json;
import dev.turnlog.support.Labels;
import dev.turnlog.transcript.RefusedFile;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.HttpResponseException;
import io.javalin.http.ServiceUnavailableResponse;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.Map;
import org.apache.commons.io.input.ProxyInputStream;

/** The gateway's routes. {@code openapi.json} describes them. */
record IngestRoutes(Gateway gateway) {
    /** How long a body may take, so that a sender that trickles gives up its place. */
    private static final Duration RECORDS_TIME = Duration.ofMinutes(2);

    private static final Duration ARCHIVE_TIME = Duration.ofMinutes(30);

    Map<String, Route> routes() {
        return Map.of(Protocol.RECORDS_PATH, answering(this::records), Protocol.ARCHIVE_PATH, answering(this::archive));
    }

    private Route answering(Route.Taking route) {
        return new Route.Shipping((context, sender) -> {
            try {
                route.answer(context, sender);
            } catch (HomeArchive.TooLarge e) {
                throw new HttpResponseException(413, String.valueOf(e.getMessage()));
            } catch (RefusedFile e) {
                throw new BadRequestResponse("the archive cannot be used: " + e.getMessage());
            } catch (Gateway.Busy | FileSystemException e) {
                gateway.counts().busyAnswers().increment();
                throw new ServiceUnavailableResponse(
                        e instanceof IOException disk ? RefusedFile.cause(disk) : String.valueOf(e.getMessage()));
            }
        });
    }

    private void records(Context context, Sender sender) throws IOException {
        String version = requireNonNullElse(context.header(Protocol.VERSION_HEADER), "");
        context.header(Protocol.VERSION_HEADER, Integer.toString(Protocol.VERSION));
        if (!version.equals(Integer.toString(Protocol.VERSION))) {
            boolean isNewer = version.matches("\\d{1,9}") && Integer.parseInt(version) > Protocol.VERSION;
            throw new HttpResponseException(
                    426,
                    (isNewer
                                    ? "this gateway is too old for the shipper; upgrade the gateway, which speaks"
                                    : "this shipper is too old; upgrade it to one that speaks")
                            + " protocol " + Protocol.VERSION);
        }
        Arguments given = Parameters.of(context);
        Api.send(
                context,
                gateway.exchange(
                                sender,
                                given.required("host"),
                                body(context, RECORDS_TIME),
                                context.req().getContentLengthLong(),
                                requireNonNullElse(given.text("cursor"), ""),
                                given.flag("current"))
                        .toJson());
    }

    private void archive(Context context, Sender sender) throws IOException, InterruptedException {
        Arguments given = Parameters.of(context);
        var upload =
                new Upload(given.required("host"), Labels.parse(context.queryParams("label")), given.flag("final"));
        Upload.Outcome outcome = gateway.upload(
                sender, upload, body(context, ARCHIVE_TIME), context.req().getContentLengthLong());
        ObjectNode answer = Json.object();
        outcome.threads().forEach(answer.putArray("threads")::add);
        ArrayNode skipped = answer.putArray("skipped");
        outcome.skipped()
                .forEach(entry -> skipped.addObject().put("path", entry.path()).put("cause", entry.cause()));
        Api.send(context, answer.put("skippedCount", outcome.skippedCount()));
    }

    /** It is opened at the first read, since that asks a client that waits to send its body. */
    private static InputStream body(Context context, Duration time) {
        Deadline end = Deadline.after(time);
        return new ProxyInputStream(InputStream.nullInputStream()) {
            @Override
            protected void beforeRead(int count) throws IOException {
                if (end.hasPassed()) {
                    throw new HttpResponseException(408, "the body took longer than " + time.toMinutes() + " minutes");
                }
                in = context.req().getInputStream();
            }
        };
    }
}
