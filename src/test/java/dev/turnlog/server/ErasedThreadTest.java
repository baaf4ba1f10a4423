package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.records.Erasure;
import dev.turnlog.testing.DiskSearch;
import dev.turnlog.testing.Erasing;
import dev.turnlog.testing.Planted;
import dev.turnlog.testing.Wait;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("broker")
class ErasedThreadTest extends Served {

    @Test
    void anErasedThreadLeavesTheApiTheSocketTheSearchAndTheCachesFiles() throws Exception {
        String id = new Planted(2).write(pipeline.home, pipeline.snapshots).rollout.id;
        publish(rollout.turns("kept"));
        assertThat(search(Planted.TEXT)).isNotEmpty();
        Client client = new Client(server.url());
        client.ask("{'type':'auth','token':'%s'}".formatted(TOKEN));
        client.socket.sendText("{\"type\":\"watch_threads\"}", true).join();

        new Erasing(pipeline).run(Erasure.of(id, Erasure.Reason.NAMED));
        Instant done = Instant.now();

        Wait.until(() -> client.next().path("type").asText().equals("thread_removed"));
        Wait.until(() -> new CacheFolder(folder.resolve("cache"))
                .savedUpTo()
                .filter(done::isBefore)
                .isPresent());
        assertThat(request("/api/threads/" + id).statusCode()).isEqualTo(404);
        for (String list : List.of("threads", "turns", "calls")) {
            assertThat(get("/api/" + list).toString()).doesNotContain(id, "error\":\"");
        }
        assertThat(search(Planted.TEXT)).isEmpty();
        assertThat(search("kept")).isNotEmpty();
        assertThat(DiskSearch.find(folder.resolve("cache"), Planted.TEXT)).isEmpty();
    }
}
