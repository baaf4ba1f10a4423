package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.records.Keys;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class CapacityTest extends Served {
    private static final String ZSTD_FRAME = "(\u00b5/\u00fd";

    private final String thread = "/api/threads/" + rollout.id;

    private void assertRefused(String path) throws Exception {
        HttpResponse<String> refusal = request(path);
        assertThat(refusal.statusCode()).as(path).isEqualTo(503);
        assertThat(refusal.headers().firstValue("Retry-After")).contains("1");
        assertThat(Script.json(refusal.body()).path("error").asText()).contains("busy");
    }

    @Test
    void withNoPlaceLeftRequestsAreRefusedAndSocketsWait() throws Exception {
        publish(rollout.turns("a"));
        var client = new Client(server.url());
        client.ask("{'type':'auth','token':'%s'}".formatted(TOKEN));
        client.ask("{'type':'load_session','sessionId':'%s'}".formatted(rollout.id));
        var taken = new ArrayList<Capacity.Place>();
        while (taken.size() < PLACES) {
            taken.add(capacity.enter(Duration.ofMinutes(1)));
        }
        publish(rollout.start().user("live"));
        for (String route : new Api(capacity, Prices.listed()).routes().keySet()) {
            assertRefused(route.replaceAll("\\{\\w+}", rollout.id));
        }
        assertThat(request("/healthz").statusCode()).isEqualTo(200);
        assertThat(client.hasNext()).isFalse();
        taken.forEach(Capacity.Place::close);
        assertThat(texts(client.next())).containsExactly("live");
        assertThat(texts(get(thread + "/messages"))).containsExactly("a", "A", "live");
    }

    @Test
    void whileTheReserveIsTakenOnlyAnswersWithAHugeTextAreRefused() throws Exception {
        String huge = "é中😀.".repeat(150_000);
        publish(rollout.start()
                .user("go")
                .tool("c", huge)
                .complete()
                .turn("again", huge)
                .start()
                .user("small"));
        String payload =
                get(thread + "/messages").at("/messages/1/parts/0/outputUrl").asText();
        try (Capacity.Place slow = capacity.enter(Duration.ofMinutes(1))) {
            slow.admit(new Unread<>(1L << 30, () -> ""));
            assertRefused(thread + "/messages");
            assertRefused(payload);
            assertThat(texts(get(thread + "/messages?limit=1"))).containsExactly("small");
        }
        publish(rollout.rollBack(1));
        assertThat(request(payload).body().equals(huge)).isTrue();
        var client = new Client(server.url());
        client.ask("{'type':'auth','token':'%s'}".formatted(TOKEN));
        assertThat(texts(client.ask("{'type':'load_session','sessionId':'%s'}".formatted(rollout.id)))
                        .equals(List.of("go", "", "again", huge)))
                .isTrue();
    }

    @Test
    void aThreadsHugeLastAnswerCountsWhereverItIsLoaded() throws Exception {
        String huge = "word ".repeat(300_000);
        publish(rollout.start()
                .user("go")
                .say(huge)
                .event("{'type':'task_complete','last_agent_message':'%s'}".formatted(huge)));
        try (Capacity.Place slow = capacity.enter(Duration.ofMinutes(1))) {
            slow.admit(new Unread<>(1L << 30, () -> ""));
            for (String path : List.of(thread, "/api/threads", "/api/usage")) {
                assertRefused(path);
            }
            assertThat(search("go")).containsExactly("prompt go");
        }
        assertThat(get("/api/threads")
                        .at("/threads/0/lastAgentMessage")
                        .asText()
                        .length())
                .isEqualTo(huge.length());
    }

    @Test
    void anAnswerThatFailsHalfwayBreaksItsConnection() throws Exception {
        IntStream.range(0, 8).forEach(i -> rollout.turn(i + "x".repeat(50_000), "A"));
        publish(rollout);
        // The last prompt's text is read only once the earlier ones have gone out. It follows its key, compressed.
        String last = Hashes.sha256(("7" + "x".repeat(50_000)).getBytes(ISO_8859_1));
        String key = Keys.content("", last, 0);
        // Records reach the file some time after they can be read.
        Wait.untilAsserted(() -> {
            try (Stream<Path> logs = Files.list(folder.resolve("cache/v4/threads"))) {
                List<Path> found = logs.toList();
                assertThat(found).hasSize(1);
                String all = Files.readString(found.get(0), ISO_8859_1);
                // The message names that key too, but there no length comes right before it.
                int record = all.indexOf((char) key.length() + key);
                assertThat(record).isNotNegative();
                try (FileChannel file = FileChannel.open(found.get(0), StandardOpenOption.WRITE)) {
                    file.write(ByteBuffer.allocate(16), all.indexOf(ZSTD_FRAME, record));
                }
            }
        });
        assertThatThrownBy(() -> request(thread + "/messages")).isInstanceOf(IOException.class);
        assertThat(texts(get(thread + "/messages?limit=1"))).containsExactly("A");
    }
}
