package dev.turnlog.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.JsonLines;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.ingest.files.ReadPlanner;
import dev.turnlog.model.Failure;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Title;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Lines;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import dev.turnlog.transcript.codex.CodexFormat;
import dev.turnlog.transcript.codex.CodexLayout;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Stores threads as rollout files in a Codex home. Each thread's writer epoch, which fences earlier writers, is kept in
 * a small file under {@code turnlog-writers}.
 */
final class FileBackend implements Backend {
    /** A file lock excludes only other processes, so Java threads in this process first take one of these monitors. */
    private static final Object[] TURNS = Stream.generate(Object::new).limit(64).toArray();

    private final Path home;

    FileBackend(Path home) {
        this.home = home.toAbsolutePath().normalize();
    }

    @Override
    public Journal create(String threadId, String fileName) throws IOException {
        if (plan(threadId).isPresent()) {
            throw Backend.exists(threadId);
        }
        Path file =
                home.resolve(CodexFormat.home(home).layout().placeOf(fileName).orElseThrow());
        Files.createDirectories(requireNonNull(file.getParent()));
        return journal(threadId, Files.createFile(file));
    }

    @Override
    public Journal resume(String threadId) throws IOException {
        TranscriptFile file =
                plan(threadId).orElseThrow(() -> Backend.unknown(threadId)).file();
        if (file.isCompressed()) {
            throw new Failure(file.found().path() + " is compressed; unpack it with zstd to write to it");
        }
        return journal(threadId, file.found().path());
    }

    private Journal journal(String threadId, Path rollout) throws IOException {
        Path epochFile =
                Files.createDirectories(home.resolve("turnlog-writers")).resolve(threadId);
        // The epoch is the file's length, so appending one byte raises it.
        long epoch = locked(epochFile, channel -> channel.write(ByteBuffer.wrap(new byte[] {'.'})));
        return lines -> locked(epochFile, channel -> {
            if (channel.size() != epoch) {
                throw new ThreadStore.Fenced(threadId);
            }
            Files.write(rollout, lines, StandardOpenOption.APPEND, StandardOpenOption.DSYNC);
        });
    }

    private static long locked(Path epochFile, IOConsumer<FileChannel> work) throws IOException {
        synchronized (
                TURNS[Math.floorMod(requireNonNull(epochFile.getFileName()).hashCode(), TURNS.length)]) {
            try (FileChannel channel =
                    FileChannel.open(epochFile, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
                channel.lock();
                work.accept(channel);
                return channel.size();
            }
        }
    }

    private Optional<ReadPlan> plan(String threadId) throws IOException {
        var catalog = new Catalog();
        var own = new ArrayList<TranscriptFile>();
        Folders.of(CodexFormat.home(home)).walk(found -> {
            TranscriptFile file = catalog.add(found);
            if (threadId.equals(file.name().threadId())) {
                own.add(file);
            }
        });
        var plans = new ArrayList<ReadPlan>();
        for (TranscriptFile file : own) {
            new ReadPlanner(catalog, () -> Masker.NONE, PrivatePlaces.NONE)
                    .plan(file)
                    .filter(plan -> !catalog.hasPlainForm(file))
                    .ifPresent(plans::add);
        }
        return plans.stream()
                .max(Comparator.comparing(ReadPlan::generation, Generation.ORDER)
                        .thenComparingLong(plan -> plan.file().found().size()));
    }

    @Override
    public @Nullable String read(String threadId, Lines.Visitor lines) throws IOException {
        try (InputStream in =
                plan(threadId).orElseThrow(() -> Backend.unknown(threadId)).open()) {
            Lines.read(in, Limits.LINE_BYTES, lines);
        }
        Path index = home.resolve(CodexLayout.TITLES);
        return !Files.exists(index)
                ? null
                : JsonLines.titles(
                                SourceFile.of(SourceFile.Kind.TITLES, CodexFormat.home(home), index),
                                "",
                                Masker.NONE,
                                letter -> {})
                        .stream()
                        .filter(title -> title.threadId().equals(threadId))
                        .map(Title::name)
                        .findFirst()
                        .orElse(null);
    }

    @Override
    public void rename(String threadId, String name) throws IOException {
        String entry = Json.text(Json.object()
                .put("id", threadId)
                .put("thread_name", name)
                .put("updated_at", Instant.now().toString()));
        Files.write(
                home.resolve(CodexLayout.TITLES),
                (entry + "\n").getBytes(UTF_8),
                StandardOpenOption.CREATE,
                StandardOpenOption.APPEND,
                StandardOpenOption.DSYNC);
    }
}
