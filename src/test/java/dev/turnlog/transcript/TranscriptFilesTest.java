package dev.turnlog.transcript;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.github.luben.zstd.Zstd;
import dev.turnlog.model.Sighting;
import dev.turnlog.records.FileState;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.transcript.codex.CodexFormat;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TranscriptFilesTest {
    private final Catalog catalog = new Catalog();
    private final Script rollout = Script.legacy(1).turns("a");

    @TempDir
    Path home;

    private SourceFile found(Path file, byte[] bytes) throws IOException {
        return SourceFile.of(
                SourceFile.Kind.ROLLOUT, new SourceFile.Root(Rules.CODEX, home), Script.write(file, bytes));
    }

    private Path archived() {
        return home.resolve("archived_sessions").resolve(rollout.fileName());
    }

    private Path compressed() {
        return Path.of(rollout.path(home) + ".zst");
    }

    @Test
    void theCatalogHasEachPathOnceAsItWasLastSeen() throws IOException {
        TranscriptFile first = catalog.add(found(rollout.path(home), rollout.bytes()));
        TranscriptFile copy = catalog.add(found(archived(), rollout.bytes()));
        TranscriptFile grown = catalog.add(
                first.seenAgain(found(rollout.path(home), rollout.turns("b").bytes())));
        assertThat(catalog.copies(rollout.id)).containsExactly(copy, grown);
        assertThat(catalog.latest(first).length()).isEqualTo(rollout.bytes().length);

        catalog.remove(grown.found());
        assertThat(catalog.ofThread(rollout.id)).containsExactly(copy);
        assertThat(catalog.beside(first)).isEmpty();
        catalog.remove(copy.found());
        assertThat(catalog.copies(rollout.id)).isEmpty();
    }

    @Test
    void aFileThatGoesLeavesItsNeighbours() throws IOException {
        TranscriptFile gone = catalog.add(found(rollout.path(home), rollout.bytes()));
        SourceFile other = found(Script.legacy(2).path(home), Script.legacy(2).bytes());
        catalog.addTranscript(other);
        catalog.addTranscript(SourceFile.of(
                SourceFile.Kind.TITLES,
                other.root(),
                Script.write(other.path().resolveSibling("titles"), new byte[0])));
        catalog.remove(gone.found());
        assertThat(catalog.beside(gone)).extracting(TranscriptFile::found).containsExactly(other);
    }

    @Test
    void aCompressedFileCountsOnlyWithoutItsPlainFormBesideIt() throws IOException {
        TranscriptFile packed = catalog.add(found(compressed(), Zstd.compress(rollout.bytes())));
        TranscriptFile elsewhere = catalog.add(found(archived(), rollout.bytes()));
        assertThat(catalog.ofThread(rollout.id)).containsExactly(packed, elsewhere);
        assertThat(packed.length()).isEqualTo(rollout.bytes().length);
        TranscriptFile plain = catalog.add(found(rollout.path(home), rollout.bytes()));
        assertThat(catalog.ofThread(rollout.id)).containsExactly(elsewhere, plain);
    }

    @Test
    void aCorruptFileAndADeviceAreRefused() throws IOException {
        var corrupt = new TranscriptFile(found(compressed(), rollout.bytes()));
        assertThatThrownBy(corrupt::length)
                .isInstanceOf(RefusedFile.class)
                .hasMessageStartingWith("corrupt or cut short as zstd");
        assertThatThrownBy(() -> SourceFile.open(Path.of("/dev/null")))
                .isInstanceOf(RefusedFile.class)
                .hasMessage("not a regular file");
    }

    @Test
    void aFilesStateHasItsPlaceItsSizeAndItsTime() throws IOException {
        for (Path file : List.of(rollout.path(home), archived())) {
            var seen = new SourceFile(SourceFile.Kind.ROLLOUT, CodexFormat.home(home), file, 7, 5_000_000);
            assertThat(new TranscriptFile(seen).state("host"))
                    .isEqualTo(new FileState(new Sighting("host", file.toString(), file.equals(archived())), 7, 5_000));
        }
    }

    @Test
    void aFailureIsToldWithoutItsPath() {
        List<IOException> failures = List.of(
                new NoSuchFileException("/a"),
                new AccessDeniedException("/a"),
                new FileSystemException("/a", null, "Input/output error"),
                new IOException("Is a directory"),
                new FileSystemLoopException("/a"),
                new RefusedFile("too large"));
        assertThat(failures)
                .extracting(RefusedFile::cause)
                .containsExactly(
                        "no such file",
                        "permission denied",
                        "Input/output error",
                        "Is a directory",
                        "FileSystemLoopException",
                        "too large");
        assertThat(failures)
                .extracting(RefusedFile::isUnreadable)
                .containsExactly(true, true, true, true, false, false);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            /tmp/c1a0de00-0000-4000-8000-000000000001.jsonl, claude, c1a0de00-0000-4000-8000-000000000001
            /tmp/agent-a1.jsonl, claude,
            /h/projects/p/agent-a1.jsonl, claude,
            /h/projects/p/s/subagents/agent-a1.jsonl, claude, s:a1
            projects/p/s/subagents/agent-a1.jsonl.zst, claude, s:a1
            /tmp/rollout-x-019b0000-0000-7000-8000-000000000001.jsonl, codex, 019b0000-0000-7000-8000-000000000001
            /tmp/notes.jsonl, codex,
            """)
    void aPathSuggestsAnAgentAndAThread(Path file, String agent, String threadId) {
        Format format = Formats.ofFile(file);
        assertThat(format.agent()).isEqualTo(agent);
        assertThat(format.layout().nameOf(file).threadId()).isEqualTo(threadId);
        assertThat(format.layout().isTranscript(file)).isEqualTo(!file.endsWith("notes.jsonl"));
    }

    @Test
    void aStoredNameLeadsToAPlaceInsideTheHomeOrToNone() {
        Layout codex = Rules.CODEX.layout();
        Layout claude = Rules.CLAUDE.layout();
        assertThat(codex.placeOf(rollout.fileName())).contains(home.relativize(rollout.path(home)));
        assertThat(claude.placeOf("-work-app/s.jsonl")).contains(Path.of("projects/-work-app/s.jsonl"));
        assertThat(codex.placeOf("../" + rollout.fileName())).isEmpty();
        assertThat(claude.placeOf("../s.jsonl")).isEmpty();
        assertThat(claude.isArchived(home, archived())).isFalse();
        assertThat(claude.isCompanion(Path.of("projects/p/s/subagents/agent-a1.meta.json")))
                .isTrue();
        assertThat(Stream.of("subagents/agent-a1.json", "subagents/a1.meta.json", "tool-results/agent-a1.meta.json"))
                .noneMatch(other -> claude.isCompanion(Path.of("projects/p/s", other)));
        assertThat(codex.isCompanion(Path.of("sessions/agent-a1.meta.json"))).isFalse();
    }

    @Test
    void eachAgentHasItsNameAndItsDefaultHome() {
        assertThat(Formats.ALL)
                .extracting(Format::title, format -> format.layout().defaultHome())
                .containsExactly(
                        tuple("Codex", new Layout.DefaultHome("CODEX_HOME", ".codex")),
                        tuple("Claude Code", new Layout.DefaultHome("CLAUDE_CONFIG_DIR", ".claude")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            codex | {'type':'session_meta','payload':{'cwd':'/a','git':{'repository_url':'r'}}} | /a | r |
            codex | {'type':'turn_context','payload':{'cwd':'/b'}} | /b | |
            claude | {'cwd':'/a','sessionId':'s'} | /a | |
            claude | {'cwd':'/a','sessionId':'s','agentId':'a1'} | /a | | s
            """)
    void aLineSaysWhereItsAgentWorks(String agent, String line, String folder, String repository, String parent) {
        byte[] bytes = Script.json(line).toString().getBytes(UTF_8);
        assertThat(ParsedLine.of(
                                bytes,
                                0,
                                bytes.length,
                                Formats.of(agent).orElseThrow().layout()::workplaceIn)
                        .value())
                .isEqualTo(new Workplace(folder, repository, parent));
    }
}
