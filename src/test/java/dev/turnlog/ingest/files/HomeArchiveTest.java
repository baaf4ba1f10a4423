package dev.turnlog.ingest.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import dev.turnlog.ingest.files.HomeArchive.Bounds;
import dev.turnlog.ingest.files.HomeArchive.Skipped;
import dev.turnlog.ingest.files.HomeArchive.TooLarge;
import dev.turnlog.ingest.files.HomeArchive.Unpacked;
import dev.turnlog.testing.ClaudeScript;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Tar;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HomeArchiveTest {
    @TempDir
    Path folder;

    private final Script rollout = Script.legacy(1).turns("a");
    private final ClaudeScript session = new ClaudeScript(2).turn("b", "B");
    private Path into;

    private Unpacked unpack(byte[] archive, Bounds bounds) throws IOException {
        into = Files.createTempDirectory(Files.createDirectories(folder.resolve("a/b")), "into");
        return HomeArchive.unpack(new ByteArrayInputStream(archive), into, "x.tar!", Map.of(), bounds);
    }

    private Unpacked unpack(byte[] archive) throws IOException {
        return unpack(archive, Bounds.UPLOAD);
    }

    private List<String> written() throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> !Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS))
                    .map(file -> into.relativize(file).toString())
                    .sorted()
                    .toList();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "'', x.tar!",
        "./, x.tar!",
        ".codex, x.tar!/.codex",
        "/srv/sessions/job 7/home, x.tar!/srv/sessions/job 7/home"
    })
    void theHomeIsFoundWhereverItLies(String prefix, String shown) throws IOException {
        assertThat(unpack(new Tar().rollout(prefix, rollout).gzipped()).homes())
                .extracting(SourceFile.Root::packedAs)
                .containsExactly(shown);
    }

    @Test
    void onlyWhatWouldBeReadIsWritten() throws IOException {
        String agent = ".claude/projects/p/" + session.id + "/subagents/agent-a";
        Unpacked unpacked = unpack(new Tar()
                .file(".codex/auth.json", new byte[9])
                .file(".codex/sessions/auth.json", new byte[9])
                .file(".claude/.credentials.json", new byte[9])
                .rollout(".codex", rollout)
                .file(".codex/session_index.jsonl", new byte[0])
                .file(".claude/projects/p/" + session.id + ".jsonl", session.bytes())
                .file(agent + ".meta.json", new byte[0])
                .file(".claude/projects/p/memory/notes.md", new byte[9])
                .plain());
        assertThat(written())
                .containsExactly(
                        ".claude/projects/p/" + session.id + ".jsonl",
                        agent + ".meta.json",
                        ".codex/session_index.jsonl",
                        rollout.path(Path.of(".codex")).toString());
        assertThat(unpacked.homes()).extracting(home -> home.format().agent()).containsExactly("codex", "claude");
        assertThat(unpacked.skippedCount()).isEqualTo(4);
    }

    @Test
    void whatOnlyLooksLikeAHomeIsNone() throws IOException {
        Unpacked unpacked = unpack(new Tar()
                .file("projects/ml/train.jsonl", session.bytes())
                .rollout(".codex", rollout)
                .rollout(".codex/worktrees/a/fixtures", Script.legacy(2))
                .file(".claude/history.jsonl", new byte[9])
                .plain());
        assertThat(unpacked.homes()).extracting(SourceFile.Root::packedAs).containsExactly("x.tar!/.codex");
        assertThat(unpacked.skipped())
                .extracting(Skipped::path)
                .hasSize(3)
                .contains("projects/ml/train.jsonl", ".claude/history.jsonl");
    }

    @Test
    void noLinkDeviceOrPathLeadsOutside() throws IOException {
        String name = rollout.fileName();
        Unpacked unpacked = unpack(new Tar()
                .special("sessions/out", TarConstants.LF_SYMLINK, folder.toString())
                .file("sessions/out/" + name, rollout.bytes())
                .special("sessions/hard/" + name, TarConstants.LF_LINK, "/etc/hostname")
                .special("sessions/null/" + name, TarConstants.LF_CHR, "")
                .special("sessions/pipe/" + name, TarConstants.LF_FIFO, "")
                .file("sessions/../../sessions/" + name, rollout.bytes())
                .file("sessions/out/" + name + "/" + name, rollout.bytes())
                .file("sessions/a\nb/" + name, rollout.bytes())
                .plain());
        assertThat(written()).containsExactly("sessions/out/" + name);
        assertThat(unpacked.skipped())
                .extracting(Skipped::cause)
                .containsExactly(
                        "it is a link",
                        "it is a link",
                        "it is a device or a pipe",
                        "it is a device or a pipe",
                        "its path leads out of the archive",
                        "no file can have its name",
                        "its name is too long, or has a backslash or a control character");
    }

    @Test
    void anArchiveThatIsCutAnywhereIsRefused() {
        byte[] plain =
                new Tar().rollout("", rollout).rollout("", Script.legacy(2)).plain();
        byte[] gzipped = new Tar().rollout("", rollout).gzipped();
        IntStream.iterate(0, cut -> cut <= plain.length - 1024, cut -> cut + 256)
                .forEach(cut -> assertThatThrownBy(() -> unpack(Arrays.copyOf(plain, cut)))
                        .as("at %d", cut)
                        .isInstanceOf(RefusedFile.class));
        IntStream.of(1, 2, 20, gzipped.length / 2, gzipped.length - 1)
                .forEach(cut -> assertThatThrownBy(() -> unpack(Arrays.copyOf(gzipped, cut)))
                        .hasMessageContaining("cut short"));
        assertThatThrownBy(() -> unpack(rollout.bytes())).hasMessageContaining("no tar archive");
    }

    @Test
    void eachBoundHoldsAtItsEdge() throws IOException {
        Supplier<Tar> tar = () -> new Tar().rollout("", rollout).file("other", new byte[100_000]);
        byte[] packed = tar.get().gzipped();
        int expanded = tar.get().plain().length;
        assertThat(unpack(packed, new Bounds(packed.length, expanded, 2)).homes())
                .hasSize(1);
        assertThatThrownBy(() -> unpack(packed, new Bounds(packed.length - 1, expanded, 2)))
                .isInstanceOf(TooLarge.class)
                .hasMessageContaining("larger than");
        assertThatThrownBy(() -> unpack(packed, new Bounds(packed.length, expanded - 1, 2)))
                .isInstanceOf(TooLarge.class)
                .hasMessageContaining("expands");
        assertThatThrownBy(() -> unpack(packed, new Bounds(packed.length, expanded, 1)))
                .isInstanceOf(TooLarge.class)
                .hasMessageContaining("entries");
    }

    @Test
    void aCompressedTranscriptAndAHugeHeaderCountToo() {
        byte[] bomb = new Tar()
                .file("sessions/" + rollout.fileName() + ".zst", Zstd.compress(new byte[5 << 20]))
                .plain();
        assertThatThrownBy(() -> unpack(bomb, new Bounds(1 << 20, 1 << 20, 9))).hasMessageContaining("expands");
        assertThatThrownBy(() -> unpack(new Tar().withHeader(2 << 20).gzipped()))
                .hasMessageContaining("header is larger");
    }
}
