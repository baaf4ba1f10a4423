package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodexStartTest {
    @TempDir
    Path folder;

    private Codex start(String script) throws IOException {
        Path binary = Files.setPosixFilePermissions(
                Files.writeString(folder.resolve("codex"), "#!/bin/sh\n" + script),
                PosixFilePermissions.fromString("rwx------"));
        return Codex.start(new Codex.Setup(binary.toString(), folder, Map.of(), null));
    }

    @Test
    void aCodexThatIsMissingTooOldOrBrokenIsNamedAsSuch() {
        assertThatThrownBy(() -> Codex.start(new Codex.Setup(folder + "/none", folder, Map.of(), null)))
                .hasMessageStartingWith("Codex is missing");
        assertThatThrownBy(() -> start("echo codex-cli 0.98.0")).hasMessageStartingWith("Codex 0.98.0 is too old");
        assertThatThrownBy(() -> start("[ $1 = --version ] && echo 0.177.3 || echo bad config >&2"))
                .hasMessageEndingWith("last error output: bad config");
        assertThat(ProcessHandle.current().descendants())
                .noneMatch(child -> child.info().commandLine().orElse("").contains(folder.toString()));
    }

    @ParameterizedTest
    @ValueSource(strings = {"--version", "app-server"})
    void anInterruptEndsTheWaitForCodexAndStaysSet(String hangsAt) throws Exception {
        Path hanging = folder.resolve("hanging");
        var stillInterrupted = new FutureTask<>(() -> {
            assertThatThrownBy(() ->
                            start("[ $1 = %s ] && : >%s && exec sleep 100; echo 0.177.3".formatted(hangsAt, hanging)))
                    .hasMessageStartingWith("interrupted while waiting for Codex");
            return Thread.interrupted();
        });
        var caller = new Thread(stillInterrupted);
        caller.start();
        Wait.until(() -> Files.exists(hanging));
        caller.interrupt();
        assertThat(stillInterrupted.get()).isTrue();
    }

    @Test
    void aFullBufferCountsWhatItDropsAndKeepsWhatMatters() throws InterruptedException {
        var buffer = new EventBuffer();
        assertThat(buffer.take(Duration.ofMillis(1))).isEmpty();
        IntStream.range(0, EventBuffer.CAPACITY + 5).forEach(i -> buffer.add(new ThreadEvent.TextDelta("t", "x")));
        buffer.add(new ThreadEvent.ShutdownComplete());
        for (int i = 0; i < EventBuffer.CAPACITY; i++) {
            buffer.take(Duration.ZERO);
        }
        assertThat(buffer.take(Duration.ZERO)).contains(new ThreadEvent.EventsLost(5));
        assertThat(buffer.take(Duration.ZERO)).contains(new ThreadEvent.ShutdownComplete());
    }
}
