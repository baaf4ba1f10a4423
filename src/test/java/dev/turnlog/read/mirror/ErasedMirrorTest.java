package dev.turnlog.read.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.View;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Topic;
import dev.turnlog.testing.DiskSearch;
import dev.turnlog.testing.Export;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErasedMirrorTest {

    private final Script rollout = Script.legacy(1)
            .start()
            .user("hunter2")
            .tool("c", "hunter2 ".repeat(2000))
            .complete();
    private final Feed feed = new Feed(rollout.id);

    @TempDir
    Path folder;

    private List<Feed.Sent> tombstones(List<Feed.Sent> sent, boolean ofContent) {
        sent.stream()
                .filter(record -> (record.topic() == Topic.CONTENT) == ofContent
                        && !record.key().equals(rollout.id))
                .forEach(record -> feed.remove(record.topic(), record.key().substring(rollout.id.length())));
        if (!ofContent) {
            feed.remove(Topic.HISTORY, "/" + Keys.ERASED_ID).remove(Topic.HISTORY, "");
        }
        return feed.take();
    }

    @Test
    void aThreadStaysReadableIfItsContentIsDeletedFirstAndThenLeavesNoFile() throws IOException {
        List<Feed.Sent> sent = feed.follow(rollout).take();
        try (var mirror = new Mirror(folder)) {
            sent.forEach(record -> record.to(mirror));
            mirror.settle(rollout.id);

            assertThat(tombstones(sent, true)).isNotEmpty().allSatisfy(record -> record.to(mirror));
            mirror.purge();
            assertThat(mirror.read(
                                    rollout.id,
                                    read -> Export.of(read, View.CANONICAL).text())
                            .orElseThrow())
                    .contains("hunter2 ".repeat(2000));

            tombstones(sent, false).forEach(record -> record.to(mirror));
            assertThat(mirror.settle(rollout.id)).isPresent();
            mirror.purge();
            mirror.sync();
            assertThat(folder).isEmptyDirectory();
        }
    }

    @Test
    void contentThatIsDeletedWithNoErasureLeavesOnceTheTopicsAreReadPastThat() throws IOException {
        List<Feed.Sent> sent = feed.follow(rollout).take();
        try (var mirror = new Mirror(folder)) {
            sent.forEach(record -> record.to(mirror));
            mirror.settle(rollout.id);
            mirror.append(Topic.CONTENT, Keys.content(rollout.id, "unnamed", 0), 8, "left over".getBytes(UTF_8));
            mirror.sync();
            Instant before = Instant.now();
            mirror.append(Topic.CONTENT, Keys.content(rollout.id, "unnamed", 0), 9, null);

            mirror.purgeUpTo(before);
            assertThat(DiskSearch.find(folder, "left over")).isNotEmpty();
            mirror.purgeUpTo(Instant.MAX);

            assertThat(DiskSearch.find(folder, "left over")).isEmpty();
            assertThat(mirror.read(
                                    rollout.id,
                                    read -> Export.of(read, View.CANONICAL).text())
                            .orElseThrow())
                    .contains("hunter2 ".repeat(2000));
        }
    }

    @Test
    void theOldTextGoesAlsoIfTheThreadHasReturnedBeforeItWasSeenGone() throws IOException {
        List<Feed.Sent> sent = feed.follow(rollout).take();
        try (var mirror = new Mirror(folder)) {
            sent.forEach(record -> record.to(mirror));
            mirror.settle(rollout.id);

            Stream.of(false, true)
                    .flatMap(ofContent -> tombstones(sent, ofContent).stream())
                    .forEach(record -> record.to(mirror));
            new Feed(rollout.id).follow(Script.legacy(1).turns("mended")).settleIn(mirror);
            mirror.purge();

            assertThat(mirror.read(
                            rollout.id, read -> Export.of(read, View.CANONICAL).texts()))
                    .contains(List.of("mended", "MENDED"));
            assertThat(DiskSearch.find(folder, "hunter2")).isEmpty();
        }
    }
}
