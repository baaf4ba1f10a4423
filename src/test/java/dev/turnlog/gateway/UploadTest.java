package dev.turnlog.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.ingest.files.HomeArchive;
import dev.turnlog.ingest.remote.Protocol;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Erasing;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Secrets;
import dev.turnlog.testing.Tar;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class UploadTest extends Gatewayed {
    private final Script rollout = Script.legacy(1).turns("a");

    private HttpResponse<String> upload(String token, String query, byte[] archive) throws Exception {
        HttpResponse<String> answer = post(token, Protocol.ARCHIVE_PATH + "?" + query, archive, "none");
        pipeline.drain();
        return answer;
    }

    @Test
    void aHomeIsMaskedLabelledAndClosedAndItsLoginIsNeverStored() throws Exception {
        Secrets.Secret secret = Secrets.of("npm-token", 2);
        ClaudeScript session = new ClaudeScript(2).turn("b", "B");
        rollout.start().user(secret.text());
        Supplier<byte[]> archive = () -> new Tar()
                .rollout(".codex", rollout)
                .file(".codex/auth.json", "my-login".getBytes(UTF_8))
                .special(".codex/tmp/tool", TarConstants.LF_SYMLINK, "/bin/sh")
                .file(
                        ".codex/session_index.jsonl",
                        "{\"id\":\"%s\",\"thread_name\":\"Named\"}\n"
                                .formatted(rollout.id)
                                .getBytes(UTF_8))
                .file(".codex/sessions/rollout-x.jsonl", "text\n".getBytes(UTF_8))
                .file(session.path(Path.of(".claude")).toString(), session.bytes())
                .gzipped();
        JsonNode answer =
                Script.json(upload("kim", "host=job-7&label=owner=lee&label=job=a%20b%3Dc&final=true", archive.get())
                        .body());
        assertThat(answer.path("threads")).extracting(JsonNode::asText).containsExactly(rollout.id, session.id);
        assertThat(answer.path("skipped").findValuesAsText("path"))
                .containsExactly("upload:/.codex/sessions/rollout-x.jsonl", ".codex/auth.json", ".codex/tmp/tool");
        assertThat(recordsOf(Topic.values())).doesNotContain("my-login", secret.core(), "turnlog-scratch");
        JsonNode thread = pipeline.export().thread();
        assertThat(thread.path("title").asText() + " " + thread.path("status").asText())
                .isEqualTo("Named interrupted");
        assertThat(origins().get(0))
                .satisfies(row -> assertThat(List.of(row.labels(), row.path()))
                        .containsExactly(
                                "{\"job\":\"a b=c\",\"owner\":\"kim\"}", "upload:/" + rollout.path(Path.of(".codex"))));

        rollout.say("B").complete();
        assertThat(Script.json(upload("kim", "host=job-7", archive.get()).body())
                        .path("threads"))
                .hasSize(2);
        assertThat(pipeline.export().thread().path("status").asText()).isEqualTo("completed");
        assertThat(HostRecords.receipts(pipeline.cluster).values())
                .as("it goes on in the same copy")
                .filteredOn(Receipt.FileProgress.class::isInstance)
                .hasSize(2);
    }

    @Test
    void theAnswerNamesWhatIsAnothersOrErased() throws Exception {
        Supplier<byte[]> archive = () -> new Tar()
                .rollout("", rollout)
                .rollout("", Script.legacy(2).turns("b"))
                .plain();
        upload("kim", "host=a", archive.get());
        new Erasing(pipeline).run(Erasure.of(rollout.id, Erasure.Reason.NAMED));
        JsonNode answer = Script.json(upload("lee", "host=b", archive.get()).body());
        assertThat(answer.path("threads")).isEmpty();
        assertThat(answer.path("skipped"))
                .extracting(entry ->
                        entry.path("path").asText() + ": " + entry.path("cause").asText())
                .containsExactly(
                        "thread " + Script.id(2) + ": another sender shipped it first, for another owner",
                        "thread " + rollout.id + ": it was erased");
    }

    @Test
    void aBadRequestShipsNothingAndSaysWhy() throws Exception {
        shut();
        bounds = new HomeArchive.Bounds(10_000, 100_000, 10);
        open();
        byte[] whole =
                new Tar().rollout("", rollout).rollout("", Script.legacy(2)).plain();
        assertThat(Stream.of(
                                upload("kim", "host=a", Arrays.copyOf(whole, whole.length - 1100)),
                                upload("kim", "", whole),
                                upload("kim", "host=a&label=a", whole),
                                upload("kim", "host=a&finale=true", whole),
                                upload("kim", "host=a", new byte[10_001]),
                                upload(
                                        "kim",
                                        "host=a",
                                        new Tar()
                                                .rollout("", rollout)
                                                .file("big", new byte[100_000])
                                                .gzipped()),
                                upload("reader", "host=a", whole))
                        .map(answer -> answer.statusCode() + " "
                                + Script.json(answer.body()).path("error").asText()))
                .containsExactly(
                        "400 the archive cannot be used: it is cut short or damaged, or is no tar archive, plain or gzipped",
                        "400 host is missing",
                        "400 a label is NAME=VALUE",
                        "400 there is no parameter finale; this route takes host, label, final",
                        "413 the archive is larger than 10000 bytes",
                        "413 the archive expands to more than 100000 bytes",
                        "403 shipping needs a token whose scope is \"ship\"");
        assertThat(recordsOf(Topic.ROLLOUT_EVENTS)).isEmpty();
    }
}
