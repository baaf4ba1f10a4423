package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Ancestry;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.Lines;
import dev.turnlog.transcript.ParsedLine;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import dev.turnlog.transcript.Workplace;
import dev.turnlog.transcript.ccweb.Snapshot;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Decides which threads stay on this host, by reading each transcript before any of it is sent. */
public final class Privacy {

    public enum Verdict {
        SHIPS,
        STAYS,
        /** No transcript of it is here. */
        UNKNOWN
    }

    private final PrivatePlaces places;
    private final Catalog catalog;
    private final ReadPlanner planner;
    private final Map<Path, Reading> readings = new HashMap<>();
    private final Set<String> keptBack = new HashSet<>();

    /** What the lines of one file have said so far. */
    private static final class Reading {
        @Nullable
        SourceFile of;

        long nextLine;

        /** Whether all of the file as it is now was read in one go. */
        boolean isOfOnePiece;

        /** Where the first line in a private place starts. */
        long privateFrom = Long.MAX_VALUE;

        @Nullable
        String folder;

        @Nullable
        String parentThreadId;

        boolean isPrivate() {
            return privateFrom < Long.MAX_VALUE;
        }
    }

    public Privacy(PrivatePlaces places, Catalog catalog, ReadPlanner planner) {
        this.places = places;
        this.catalog = catalog;
        this.planner = planner;
    }

    public boolean hasPlaces() {
        return !places.isEmpty();
    }

    public Set<String> keptBack() {
        return Collections.unmodifiableSet(keptBack);
    }

    /**
     * Whether a transcript's thread stays.
     *
     * @param hasOnlyGrown whether the lines that were read before are known to be unchanged
     */
    public boolean keeps(ReadPlan plan, boolean hasOnlyGrown) throws IOException {
        if (places.isEmpty()) {
            return false;
        }
        catalog.assign(plan.file(), plan.threadId());
        Reading own = read(plan.file());
        if (!hasOnlyGrown && !own.isOfOnePiece && of(plan.threadId()) == Verdict.SHIPS) {
            readings.remove(plan.file().found().path());
            own = read(plan.file());
        }
        noteInherited(plan, own);
        return of(plan.threadId()) != Verdict.SHIPS;
    }

    /** With no transcript here, a snapshot goes by its own folder. */
    public boolean keeps(Snapshot snapshot, String threadId) {
        Verdict verdict = of(threadId);
        if (verdict == Verdict.UNKNOWN && snapshot.folder() != null && places.hasFolder(snapshot.folder())) {
            keptBack.add(threadId);
        }
        return verdict == Verdict.STAYS
                || (snapshot.folder() == null ? verdict == Verdict.UNKNOWN : places.hasFolder(snapshot.folder()));
    }

    public Verdict of(String threadId) {
        return places.isEmpty() ? Verdict.SHIPS : judge(threadId, new HashSet<>());
    }

    private Verdict judge(String threadId, Set<String> children) {
        var files = new ArrayList<Reading>();
        for (TranscriptFile file : children.add(threadId) ? catalog.ofThread(threadId) : List.<TranscriptFile>of()) {
            try {
                files.add(read(file));
            } catch (IOException unreadable) {
                // That is reported when the file itself is shipped.
            }
        }
        files.removeIf(file -> file.nextLine == 0 && file.folder == null && !file.isPrivate());
        if (files.isEmpty()) {
            return keptBack.contains(threadId) ? Verdict.STAYS : Verdict.UNKNOWN;
        }
        boolean stays = files.stream()
                        .anyMatch(file -> file.isPrivate()
                                || (file.parentThreadId != null
                                        && judge(file.parentThreadId, children) == Verdict.STAYS))
                || (places.needsFolder() && files.stream().allMatch(file -> file.folder == null));
        if (stays) {
            keptBack.add(threadId);
        } else {
            keptBack.remove(threadId);
        }
        return stays ? Verdict.STAYS : Verdict.SHIPS;
    }

    private Reading read(TranscriptFile file) throws IOException {
        SourceFile now = file.found();
        Reading known = readings.get(now.path());
        if (known != null && (known.isPrivate() || now.equals(known.of))) {
            return known;
        }
        boolean hasGrown = known != null && known.of != null && now.size() > known.of.size() && !file.isCompressed();
        Reading reading = hasGrown ? requireNonNull(known) : new Reading();
        readLines(file, reading);
        reading.of = now;
        reading.isOfOnePiece = !hasGrown;
        readings.put(now.path(), reading);
        ReadPlan plan = hasGrown ? null : planner.plan(file).orElse(null);
        if (plan != null) {
            noteInherited(plan, reading);
        }
        return reading;
    }

    private void noteInherited(ReadPlan plan, Reading own) throws IOException {
        List<Ancestry.Segment> segments = plan.generation().ancestry().segments();
        for (int i = 0; i < segments.size(); i++) {
            if (segments.get(i).length() > 0
                    && read(catalog.latest(plan.inherited().get(i))).privateFrom
                            < segments.get(i).length()) {
                own.privateFrom = 0;
            }
        }
    }

    private void readLines(TranscriptFile file, Reading reading) throws IOException {
        ParsedLine.Parser<Workplace> parser = file.found().root().layout()::workplaceIn;
        long from = reading.nextLine;
        try (InputStream in = file.open(from, file.length())) {
            Lines.read(in, TranscriptFile.HELD_BYTES, (line, start, end, ended) -> {
                Workplace place = (line != null
                                ? ParsedLine.of(line, 0, line.length, parser)
                                : ParsedLine.of(file.open(from + start, from + end), parser))
                        .value();
                if (place != null && isPrivate(place, reading)) {
                    reading.privateFrom = from + start;
                }
                reading.nextLine = from + (ended ? end : start);
                return !reading.isPrivate();
            });
        }
    }

    private boolean isPrivate(Workplace place, Reading reading) {
        boolean hasMoved = place.folder() != null && !place.folder().equals(reading.folder);
        reading.folder = hasMoved ? place.folder() : reading.folder;
        reading.parentThreadId = reading.parentThreadId != null ? reading.parentThreadId : place.parentThreadId();
        return (hasMoved && places.hasFolder(requireNonNull(place.folder())))
                || (place.repository() != null && places.hasRepository(place.repository()));
    }
}
