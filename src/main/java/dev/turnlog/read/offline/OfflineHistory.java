package dev.turnlog.read.offline;

import static java.util.Objects.requireNonNull;

import dev.turnlog.engine.Engine;
import dev.turnlog.engine.thread.EngineOutput;
import dev.turnlog.engine.thread.OpenThreads;
import dev.turnlog.engine.thread.ThreadMemory;
import dev.turnlog.history.ReplyPattern;
import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.JsonLines;
import dev.turnlog.ingest.files.Privacy;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.ingest.files.RangeCutter;
import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.ingest.files.ReadPlanner;
import dev.turnlog.ingest.files.SnapshotFile;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Table;
import dev.turnlog.read.mirror.Mirror;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Input;
import dev.turnlog.records.SnapshotVersion;
import dev.turnlog.records.Title;
import dev.turnlog.records.Topic;
import dev.turnlog.secret.Masker;
import dev.turnlog.support.Hashes;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Formats;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import dev.turnlog.transcript.ccweb.Snapshot;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Computes histories from files without a broker. It sorts the files by thread, and runs the engine on one at a time.
 */
public final class OfflineHistory implements Folders.Visitor {
    private static final String HOST = "localhost";

    private final ReplyPattern replies;
    private final Consumer<String> notices;
    private final Catalog catalog = new Catalog();
    private final Masker masker;
    private final ReadPlanner planner;
    private final Privacy privacy;
    private final List<TranscriptFile> found = new ArrayList<>();
    private final SortedMap<String, ThreadFiles> threads = new TreeMap<>();
    private boolean lacksInput;

    /** What is known of one thread. */
    public static final class ThreadFiles {
        public final List<ReadPlan> plans = new ArrayList<>();
        public final List<Title> titles = new ArrayList<>();
        public final List<Closure> closures = new ArrayList<>();
        public @Nullable SnapshotVersion snapshotVersion;
        private @Nullable SourceFile snapshot;
    }

    public OfflineHistory(ReplyPattern replies, Consumer<String> notices) {
        this(replies, Masker.NONE, PrivatePlaces.NONE, notices);
    }

    /** It masks the files as a shipper with these rules does, and leaves out what that keeps back. */
    public OfflineHistory(ReplyPattern replies, Masker masker, PrivatePlaces places, Consumer<String> notices) {
        this.masker = masker;
        this.planner = new ReadPlanner(catalog, () -> masker, places);
        this.privacy = new Privacy(places, catalog, planner);
        this.replies = replies;
        this.notices = notices;
    }

    /** Takes every thread in these folders. */
    public void addAll(Folders folders) {
        folders.walk(this);
        for (TranscriptFile file : found) {
            try {
                if (!catalog.hasPlainForm(file)) {
                    add(file);
                }
            } catch (IOException e) {
                unreadable(file.found().path(), e);
            }
        }
        threads.keySet().removeIf(id -> privacy.of(id) == Privacy.Verdict.STAYS);
    }

    /** Takes one rollout, and returns its thread's id. If it lies in a home, what it inherits is found there. */
    public String addRollout(Path path) throws IOException {
        Path file = path.toAbsolutePath().normalize();
        var home = new SourceFile.Root(
                Formats.ofFile(file),
                Formats.homeOf(file.toString()).map(Path::of).orElse(requireNonNull(file.getParent())));
        TranscriptFile rollout = catalog.add(SourceFile.of(SourceFile.Kind.ROLLOUT, home, file));
        ReadPlan alone =
                planner.plan(rollout).orElseThrow(() -> new RefusedFile("not a transcript: it has no whole line"));
        if (!alone.awaited().isEmpty() || alone.generation().revert()) {
            Folders.of(home).walk(this);
        } else {
            home.layout()
                    .lists()
                    .keySet()
                    .forEach(list -> Folders.look(
                            SourceFile.Kind.TITLES, home, home.path().resolve(list), this));
        }
        add(rollout);
        // The files that a revert has left hold part of the thread's usage.
        ReadPlan plan = of(alone.threadId()).plans.get(0);
        for (TranscriptFile other : found) {
            if (alone.threadId().equals(other.name().threadId())
                    && planner.plan(other)
                            .filter(left -> Generation.ORDER.compare(left.generation(), plan.generation()) < 0)
                            .isPresent()) {
                add(other);
            }
        }
        return alone.threadId();
    }

    private void add(TranscriptFile file) throws IOException {
        ReadPlan plan = planner.plan(file).orElse(null);
        if (plan != null && plan.length() > 0 && !privacy.keeps(plan, true)) {
            of(plan.threadId()).plans.add(plan);
        }
    }

    /** Takes a snapshot, and returns its thread's id. It is empty for a file that belongs to no thread. */
    public Optional<String> addSnapshot(SourceFile found) throws IOException {
        try (SnapshotFile file = SnapshotFile.read(found, masker, Masker.Listener.NONE)) {
            Snapshot snapshot = file.skim().orElse(null);
            if (snapshot == null || snapshot.threadId() == null || privacy.keeps(snapshot, snapshot.threadId())) {
                return Optional.empty();
            }
            ThreadFiles thread = of(snapshot.threadId());
            SnapshotVersion version = file.version(snapshot);
            if (thread.snapshotVersion == null || version.compareTo(thread.snapshotVersion) > 0) {
                thread.snapshotVersion = version;
                thread.snapshot = found;
            }
            return Optional.of(snapshot.threadId());
        }
    }

    @Override
    public void file(SourceFile file) {
        try {
            switch (file.kind()) {
                case ROLLOUT -> found.add(catalog.add(file));
                case SNAPSHOT -> addSnapshot(file);
                case TITLES ->
                    JsonLines.titles(file, HOST, masker, letter -> {})
                            .forEach(title -> of(title.threadId()).titles.add(title));
                case PROMPTS -> {}
            }
        } catch (IOException e) {
            unreadable(file.path(), e);
        }
    }

    @Override
    public void unreadable(Path path, IOException cause) {
        notices.accept(path + ": " + RefusedFile.cause(cause));
        lacksInput |= RefusedFile.isUnreadable(cause);
    }

    public Set<String> keptBack() {
        return privacy.keptBack();
    }

    public boolean hasReadAll() {
        return !lacksInput;
    }

    public Set<String> threadIds() {
        return threads.keySet();
    }

    public ThreadFiles of(String threadId) {
        return threads.computeIfAbsent(threadId, id -> new ThreadFiles());
    }

    /** Computes one thread, with the rows that {@code export} draws on. The result is empty if its files make no thread. */
    public <T> Optional<T> read(String threadId, Function<Conversation, T> reader) {
        return read(threadId, Table.IN_EXPORT, reader);
    }

    /** The same with the rows of these tables. */
    public <T> Optional<T> read(String threadId, List<Table<?>> tables, Function<Conversation, T> reader) {
        return compute(threadId, tables, replies, engine -> feed(threadId, engine), reader);
    }

    /** Computes a thread from whatever input the source hands to the engine. */
    public static <T> Optional<T> compute(
            String threadId,
            List<Table<?>> tables,
            ReplyPattern replies,
            IOConsumer<Consumer<Input>> source,
            Function<Conversation, T> reader) {
        List<Topic> kept = Stream.concat(
                        Topic.CONVERSATIONS.stream(), tables.stream().map(Topic::of))
                .toList();
        try (Mirror mirror = Mirror.temporary();
                var store = new SpillingStore()) {
            EngineOutput output = (topic, key, value) -> {
                if (kept.contains(topic)) {
                    mirror.append(topic, key, 0, value);
                }
            };
            source.accept(
                    new Engine(new OpenThreads(store, output, new ThreadMemory(Long.MAX_VALUE)), replies)::accept);
            mirror.settle(threadId);
            return mirror.read(threadId, reader);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void feed(String threadId, Consumer<Input> engine) throws IOException {
        ThreadFiles thread = of(threadId);
        for (ReadPlan plan : thread.plans) {
            try (var ranges = new RangeCutter(
                    plan,
                    plan.generation()
                            .asCopy(HOST, Hashes.uuid(plan.file().found().path().toString())),
                    HOST,
                    0,
                    0)) {
                while (ranges.hasNext()) {
                    engine.accept(ranges.next());
                }
            }
        }
        thread.titles.forEach(engine);
        thread.closures.forEach(engine);
        if (thread.snapshot != null) {
            try (SnapshotFile file = SnapshotFile.read(thread.snapshot, masker, Masker.Listener.NONE)) {
                file.chunks(threadId, file.version(file.skim().orElseThrow()), engine);
            }
        }
    }
}
