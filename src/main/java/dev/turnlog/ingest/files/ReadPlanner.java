package dev.turnlog.ingest.files;

import dev.turnlog.secret.Masker;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Layout;
import dev.turnlog.transcript.TranscriptFile;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Makes the {@link ReadPlan} for a transcript of any agent. */
public final class ReadPlanner {
    private final Catalog catalog;
    private final Supplier<Masker> masker;
    private final Map<Layout, Layout.Planner> planners = new HashMap<>();

    private final boolean hasPrivatePlaces;

    public ReadPlanner(Catalog catalog, Supplier<Masker> masker, PrivatePlaces places) {
        this.hasPrivatePlaces = !places.isEmpty();
        this.catalog = catalog;
        this.masker = masker;
    }

    /** Returns the file's plan, or nothing while its first line is still being written. */
    public Optional<ReadPlan> plan(TranscriptFile file) throws IOException {
        return planners.computeIfAbsent(file.found().root().layout(), layout -> layout.planner(catalog))
                .lineageOf(file)
                .map(own -> new ReadPlan(
                        own.threadId(),
                        own.generation(),
                        own.inherited(),
                        file,
                        own.awaited(),
                        own.compared(),
                        masker.get(),
                        hasPrivatePlaces));
    }
}
