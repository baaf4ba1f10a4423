package dev.turnlog.ingest.ship;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.ReadPlan;
import dev.turnlog.records.Closure;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.SourceFile;
import dev.turnlog.transcript.TranscriptFile;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/**
 * Decides which rollout to send next. Live lines, those appended to a file that was up to date, go first. Everything
 * else waits in a backlog, which is sent newest file first.
 */
final class RolloutShipper implements Closeable {
    private static final Comparator<FollowedRollout> BACKLOG_ORDER = Comparator.comparingLong(
                    (FollowedRollout rollout) -> rollout.urgency)
            .thenComparing(rollout -> rollout.file.name().plainName())
            .thenComparing(rollout -> rollout.file.found().path())
            .reversed();

    private static final int FIRST_LINES_BYTES = 128 << 10;
    private static final Duration JUST_NOW = Duration.ofSeconds(10);

    private final boolean following;
    private final ShipContext context;
    private final Catalog catalog;

    private final Resumption resumption;
    private final Map<Path, FollowedRollout> followed = new HashMap<>();
    private final Set<FollowedRollout> live = new LinkedHashSet<>();
    private final TreeSet<FollowedRollout> backlog = new TreeSet<>(BACKLOG_ORDER);
    private final Map<String, Set<FollowedRollout>> waitingFor = new HashMap<>();
    final RewriteChecks rewrites = new RewriteChecks();
    private long changes;

    RolloutShipper(ShipContext context, boolean following) {
        this.following = following;
        this.context = context;
        this.catalog = context.catalog;
        this.resumption = new Resumption(context.host, catalog, context.receipts, context.masking);
    }

    int count() {
        return followed.size();
    }

    Collection<FollowedRollout> all() {
        return Collections.unmodifiableCollection(followed.values());
    }

    void changed(SourceFile found) {
        FollowedRollout rollout = followed.get(found.path());
        TranscriptFile file = catalog.add(rollout == null ? new TranscriptFile(found) : rollout.file.seenAgain(found));
        if (rollout == null) {
            rollout = new FollowedRollout(file);
            followed.put(found.path(), rollout);
            context.report.bytesFound.add(found.size());
            if (isJustBegun(found)) {
                live.add(rollout);
            } else {
                queue(rollout, 0);
            }
        } else {
            context.report.bytesFound.add(
                    Math.max(0, found.size() - rollout.file.found().size()));
            rollout.file = file;
            long unsent = rollout.sentSize() < 0 ? found.size() : rollout.growth();
            if (!rollout.isCutting() && unsent >= 0 && unsent <= Limits.CHUNK_BYTES) {
                backlog.remove(rollout);
                rollout.queued = false;
                live.add(rollout);
            } else {
                queue(rollout, ++changes);
            }
        }
        Set<FollowedRollout> waiting = waitingFor.remove(file.name().fileId());
        for (FollowedRollout child : waiting == null ? Set.<FollowedRollout>of() : waiting) {
            if (child != rollout) {
                replan(child);
            }
        }
    }

    /** A thread that an agent has just begun is live from its first line, and does not wait behind an import. */
    private boolean isJustBegun(SourceFile found) {
        return following
                && found.size() <= FIRST_LINES_BYTES
                && Math.abs(System.currentTimeMillis() - found.modified() / 1000) < JUST_NOW.toMillis();
    }

    void removed(SourceFile found) {
        catalog.remove(found);
        FollowedRollout rollout = followed.remove(found.path());
        if (rollout != null) {
            live.remove(rollout);
            backlog.remove(rollout);
            reset(rollout);
            // Another copy of this rollout, such as its compressed form, may have been skipped in favor of this one.
            catalog.copies(rollout.file.name().fileId())
                    .forEach(other -> replan(followed.get(other.found().path())));
        }
    }

    /** Queues these threads' files to be compared with the receipts again, so that anything missing is resent. */
    void rewind(Set<String> threadIds) {
        if (!threadIds.isEmpty()) {
            replanIf(plan -> threadIds.contains(plan.threadId()));
        }
    }

    /** Has the files that were modified since then compared with the receipts, whatever their size and time say. */
    void distrustSince(long millis) {
        followed.values().stream()
                .filter(rollout -> rollout.file.found().modified() / 1000 >= millis)
                .forEach(this::distrust);
    }

    private void distrust(FollowedRollout rollout) {
        rollout.distrusted = true;
        replan(rollout);
    }

    /** One for each file that has been shipped. */
    List<Closure> closures() {
        return followed.values().stream()
                .flatMap(rollout -> rollout.closure().stream())
                .distinct()
                .toList();
    }

    void replanAll() {
        List.copyOf(followed.values()).forEach(this::replan);
    }

    private void replanIf(Predicate<ReadPlan> isStale) {
        followed.values().stream()
                .filter(rollout -> rollout.plan() != null && isStale.test(requireNonNull(rollout.plan())))
                .forEach(this::replan);
    }

    private void replan(@Nullable FollowedRollout rollout) {
        if (rollout != null && followed.get(rollout.file.found().path()) == rollout) {
            reset(rollout);
            queue(rollout, ++changes);
        }
    }

    private void queue(FollowedRollout rollout, long urgency) {
        live.remove(rollout);
        backlog.remove(rollout);
        rollout.urgency = urgency;
        rollout.queued = true;
        backlog.add(rollout);
    }

    /** Sends the new lines of all files but those that are to wait, and returns of how many. */
    int sendLive(Predicate<FollowedRollout> waits) {
        List<FollowedRollout> ready = live.stream().filter(waits.negate()).toList();
        for (FollowedRollout rollout : ready) {
            live.remove(rollout);
            if (step(rollout)) {
                queue(rollout, ++changes);
            }
        }
        replanHeirs();
        return ready.size();
    }

    /** Goes on with comparing the files that have grown with what was sent of them. */
    void checkForRewrites() {
        rewrites.step(this::distrust);
    }

    /** A file that continues a rewritten one has other bytes too, though its own size and time are as they were. */
    private void replanHeirs() {
        Set<String> rewritten = resumption.takeRewritten();
        if (!rewritten.isEmpty()) {
            replanIf(plan -> plan.inheritsAny(rewritten));
        }
    }

    boolean hasBacklog() {
        return !backlog.isEmpty();
    }

    boolean hasLinesHeldBy(BacklogThrottle throttle) {
        return live.stream().anyMatch(rollout -> rollout.isHeldBy(throttle));
    }

    Stream<String> threadIds() {
        return followed.values().stream()
                .map(FollowedRollout::plan)
                .filter(Objects::nonNull)
                .map(ReadPlan::threadId);
    }

    boolean hasLiveLines() {
        return !live.isEmpty();
    }

    /** Sends one range of the backlog. */
    void sendBacklog() {
        FollowedRollout rollout = backlog.isEmpty() ? null : backlog.first();
        if (rollout != null && !step(rollout)) {
            backlog.remove(rollout);
            rollout.queued = false;
        }
        replanHeirs();
    }

    /** Sends at most one range of a file, and returns whether the file has more to send. */
    private boolean step(FollowedRollout rollout) {
        if (catalog.hasPlainForm(rollout.file)) {
            return false;
        }
        try {
            if (rollout.open(context, resumption)) {
                context.report.bytesDone.add(rollout.send(context.receipts, context::send));
            } else {
                context.report.bytesDone.add(rollout.file.found().size());
            }
            ReadPlan plan = rollout.plan();
            if (plan != null) {
                plan.awaited()
                        .forEach(id -> waitingFor
                                .computeIfAbsent(id, key -> new HashSet<>())
                                .add(rollout));
                replanStrangers(plan);
                context.accepted(rollout.file.found());
            }
            if (rollout.unchecked) {
                rewrites.schedule(rollout);
            }
            return rollout.isBehind();
        } catch (NoSuchFileException | EOFException moved) {
            // This file, or one that it inherits from, has just been moved or replaced.
            reset(rollout);
            context.retry(rollout.file.found());
        } catch (IOException e) {
            reset(rollout);
            context.failed(rollout.file.found(), rollout.file.name().threadId(), e);
        }
        return false;
    }

    /** A file that was planned before this one was there has not been held against it. */
    private void replanStrangers(ReadPlan plan) {
        String own = plan.file().name().fileId();
        plan.compared().stream()
                .flatMap(id -> catalog.copies(id).stream())
                .map(file -> followed.get(file.found().path()))
                .filter(other -> other != null
                        && other.plan() != null
                        && !requireNonNull(other.plan()).compared().contains(own))
                .toList()
                .forEach(this::replan);
    }

    private static void reset(FollowedRollout rollout) {
        Uncheck.run(() -> rollout.reset());
    }

    @Override
    public void close() {
        rewrites.close();
        backlog.forEach(RolloutShipper::reset);
    }
}
