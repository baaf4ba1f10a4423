package dev.turnlog.ops;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.model.Failure;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.read.input.StoredCopy;
import dev.turnlog.read.input.StoredInput;
import dev.turnlog.records.Ancestry;
import dev.turnlog.records.Rewrite;
import dev.turnlog.secret.Masker;
import dev.turnlog.secret.Masks;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes a thread's rollout files back from the input topic, with the files that they inherit from. */
public final class Restore implements Closeable {

    private final Cluster cluster;
    private final Map<Format, Path> homes;
    private final Consumer<String> notices;
    private final Map<String, StoredInput> inputs = new HashMap<>();
    private final Map<String, Wanted> files = new LinkedHashMap<>();

    private record Wanted(String name, StoredCopy copy, long from, long length) {}

    private Restore(Cluster cluster, Map<Format, Path> homes, Consumer<String> notices) {
        this.notices = notices;
        this.cluster = cluster;
        this.homes = homes;
    }

    /** Returns each file, and whether it was written. It writes nothing if any file is there with other content. */
    public static Map<Path, Boolean> thread(
            Cluster cluster,
            String threadId,
            @Nullable Rewrite before,
            Map<Format, Path> homes,
            Consumer<String> notices)
            throws IOException {
        try (var restore = new Restore(cluster, homes, notices)) {
            restore.collect(threadId, before);
            // No shipper sends a replaced copy again when the rules change.
            return restore.write(before == null ? Masker.NONE : cluster.masker());
        }
    }

    private void collect(String threadId, @Nullable Rewrite before) throws IOException {
        List<StoredCopy> own = before != null
                ? input(threadId).before(before)
                : input(threadId).copies().stream()
                        .filter(StoredCopy::reachedEnd)
                        .toList();
        if (own.isEmpty()) {
            throw new Failure("no rollout of thread " + threadId + " has been shipped whole");
        }
        own.forEach(copy -> files.putIfAbsent(copy.generation.rolloutId(), whole(copy)));
        for (StoredCopy copy : own) {
            Ancestry ancestry = copy.generation.ancestry();
            for (Ancestry.Segment base : ancestry.segments().stream()
                    .filter(base -> base.length() > 0)
                    .toList()) {
                // Of a base that was never shipped for itself there is only the inherited start, which is enough.
                files.putIfAbsent(
                        base.rolloutId(),
                        input(base.threadId()).copies().stream()
                                .filter(other -> other.reachedEnd()
                                        && other.generation.rolloutId().equals(base.rolloutId()))
                                .map(Restore::whole)
                                .filter(file -> file.length() >= base.length())
                                .findFirst()
                                .orElse(new Wanted(
                                        base.fileName(), copy, ancestry.startOf(base.rolloutId()), base.length())));
            }
        }
    }

    private static Wanted whole(StoredCopy copy) {
        long inherited = copy.generation.ancestry().length();
        return new Wanted(copy.generation.fileName(), copy, inherited, copy.length() - inherited);
    }

    private StoredInput input(String threadId) throws IOException {
        if (!inputs.containsKey(threadId)) {
            StoredInput input = StoredInput.read(cluster, threadId);
            inputs.put(threadId, input);
            if (input.passedOver() > 0) {
                notices.accept("passed over " + Terminal.count(input.passedOver(), "unreadable input record")
                        + " of thread " + threadId + "; see `turnlog dead-letters`");
            }
        }
        return requireNonNull(inputs.get(threadId));
    }

    private Map<Path, Boolean> write(Masker masker) throws IOException {
        String agent = files.values().iterator().next().copy().agent;
        Format format = Formats.of(agent)
                .filter(homes::containsKey)
                .orElseThrow(() -> new Failure("this thread goes into a home that is named by --" + agent + "-home"));
        Path home = Files.createDirectories(requireNonNull(homes.get(format))).toRealPath();
        var catalog = new Catalog();
        Folders.of(new SourceFile.Root(format, home)).walk(catalog::addTranscript);
        var result = new LinkedHashMap<Path, Boolean>();
        var missing = new LinkedHashMap<Path, Wanted>();
        for (Wanted file : files.values()) {
            Path place = format.layout().placeOf(file.name()).map(home::resolve).orElse(null);
            if (place == null
                    || file.length() < 0
                    || file.from() + file.length() > file.copy().length()) {
                throw new Failure("a file of this thread is not shipped whole, or has a name that is not a rollout's: "
                        + file.name());
            }
            List<TranscriptFile> present =
                    catalog.copies(format.layout().nameOf(place).fileId());
            for (TranscriptFile existing : present) {
                if (!startsWith(existing, file)) {
                    throw new Failure(existing.found().path() + " exists with other content; nothing was written");
                }
                result.put(existing.found().path(), false);
            }
            if (present.isEmpty()) {
                missing.put(place, file);
            }
        }
        for (Map.Entry<Path, Wanted> file : missing.entrySet()) {
            create(home, file.getKey(), file.getValue(), masker);
            result.put(file.getKey(), true);
        }
        return result;
    }

    /** The file that is there has its secrets, and the stored one has masks in their place. */
    private boolean startsWith(TranscriptFile existing, Wanted file) throws IOException {
        try (InputStream there = cluster.masker().mask(existing.open(), Masker.Listener.NONE);
                InputStream stored = file.copy().open(file.from())) {
            return existing.length() >= file.length() && Masks.areOnlyDifference(there, stored, file.length());
        }
    }

    private static void create(Path home, Path target, Wanted file, Masker masker) throws IOException {
        Path folder = requireNonNull(target.getParent());
        for (Path step = folder; step != null && !step.equals(home); step = step.getParent()) {
            if (Files.isSymbolicLink(step) && !step.toRealPath().startsWith(home)) {
                throw new Failure(step + " leads outside " + home);
            }
        }
        Path fresh = Files.createTempFile(Files.createDirectories(folder), "restoring", null);
        try (InputStream stored = masker.mask(file.copy().open(file.from()), Masker.Listener.NONE);
                FileChannel out = FileChannel.open(fresh, StandardOpenOption.WRITE)) {
            out.transferFrom(Channels.newChannel(stored), 0, file.length());
            out.force(true);
            Files.move(fresh, target);
        } finally {
            Files.deleteIfExists(fresh);
        }
    }

    @Override
    public void close() throws IOException {
        for (StoredInput input : inputs.values()) {
            input.close();
        }
    }
}
