package dev.turnlog.ingest.ship;

import static java.util.Objects.requireNonNull;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.JsonLines;
import dev.turnlog.records.Closure;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.ShipperMemory;
import dev.turnlog.support.AwakeTime;
import dev.turnlog.support.BatchPace;
import dev.turnlog.support.Deadline;
import dev.turnlog.transcript.Catalog;
import dev.turnlog.transcript.RefusedFile;
import dev.turnlog.transcript.SourceFile;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/**
 * Watches one host's agent homes and snapshot folders, and sends what is new in them to the input topics. Its loop runs
 * on the caller's thread.
 */
public final class Shipper implements Closeable {

    /** How many bytes the backlog may run ahead of the processors, so that a live line does not queue behind much. */
    public static final long LIVE_WINDOW_BYTES = 16 << 20;

    /** How long a shipper that is told to stop goes on with what it has found. */
    private static final Duration LAST_WORK = Duration.ofSeconds(5);

    private static final Duration IDLE = Duration.ofMillis(250);
    private static final Duration BUSY = Duration.ofMillis(5);

    public interface Observer {
        /** Receives a one-line notice about input that was refused. */
        void notice(String line);

        /** The same, with what was refused apart from why. */
        default void skipped(String what, String cause) {
            notice(what + ": " + cause);
        }

        /** Receives a line about something that the shipper works around. */
        default void warn(String line) {
            notice(line);
        }

        /** Called before each record that is sent for the topology to process. */
        default void sending() {}
    }

    /**
     * What to ship, and how.
     *
     * @param following whether to keep following the files after their present content, and to wait out broker outages
     * @param windowBytes how many bytes the backlog may run ahead of a running processor
     * @param isFinal whether to say at the end that nothing more will come from this host
     */
    public record Options(Folders folders, String host, boolean following, long windowBytes, boolean isFinal) {
        public Options(Folders folders, String host, boolean following, long windowBytes) {
            this(folders, host, following, windowBytes, false);
        }
    }

    private final Options options;
    private final Map<String, HostRecord.PromptMark> promptMarks = new HashMap<>();
    private final Uplink uplink;
    private final BacklogThrottle throttle;
    private final Receipts receipts;
    private final ShipContext context;
    private final FolderWatcher watcher;
    private final RolloutShipper rollouts;
    private final SnapshotShipper snapshots;
    private final PromptShipper prompts;
    private final Heartbeats heartbeats;
    private final ReshipAnswers answers;

    /** A busy host's live lines go in rounds, each of which is one request. */
    private final BatchPace rounds = new BatchPace();

    private final Map<Path, SourceFile> changedFiles = new LinkedHashMap<>();
    private final Map<Path, SourceFile> newFiles = new LinkedHashMap<>();

    /** The snapshots, prompts and titles, to be read again when the rules for secrets change or an erased thread returns. */
    private final Map<Path, SourceFile> smallFiles = new HashMap<>();

    private boolean started;
    private boolean hasEndedForGood;

    /** It closes the uplink. */
    public Shipper(Uplink uplink, Options options, Observer observer) {
        this.uplink = uplink;
        this.options = options;
        this.throttle = new BacklogThrottle(options.windowBytes(), AwakeTime::nanos);
        this.context = new ShipContext(
                uplink, options.host(), new Catalog(), options.folders().privatePlaces(), throttle, observer);
        this.receipts = context.receipts;
        this.rollouts = new RolloutShipper(context, options.following());
        this.snapshots = new SnapshotShipper(context, options.following());
        this.prompts = new PromptShipper(context, promptMarks, options.isFinal());
        this.heartbeats = new Heartbeats(context, options.folders(), rollouts, snapshots);
        this.answers = new ReshipAnswers(context, rollouts, snapshots, heartbeats.key);
        this.watcher = new FolderWatcher(options.folders(), new Listener(), options.following());
    }

    public static String machineName() {
        try {
            return InetAddress.getLocalHost().getHostName();
        } catch (UnknownHostException unresolved) {
            // The host's name does not resolve to an address, but the exception's message begins with that name.
            return String.valueOf(unresolved.getMessage()).replaceFirst(":.*", "");
        }
    }

    public ShipReport report() {
        return context.report;
    }

    /**
     * Ships until {@code stop} is true. If it is not following, it also returns once the broker has all that it found.
     */
    public void run(BooleanSupplier stop) throws InterruptedException {
        if (!started) {
            start();
        }
        while (!stop.getAsBoolean() && (options.following() || hasWork() || context.hasRetries())) {
            step();
        }
        if (options.following()) {
            finish();
        } else {
            hasEndedForGood = options.isFinal() && !hasWork() && !context.hasRetries();
            if (hasEndedForGood) {
                closeFiles();
            }
            uplink.flush();
            // A refusal comes with the answer.
            receipts.poll(Duration.ZERO, false);
        }
        context.report.unreadable = context.refusals.unreadable().size();
    }

    private void closeFiles() {
        rollouts.closures().stream()
                .filter(closure -> !closure.equals(receipts.get(closure.receiptKey())))
                .forEach(context::send);
    }

    /** The threads whose transcripts the set has been given, now or before. */
    public SortedSet<String> shippedThreads() {
        return rollouts.closures().stream()
                .map(Closure::threadId)
                .filter(id -> !receipts.isRefused(id))
                .collect(Collectors.toCollection(TreeSet::new));
    }

    /** The threads of which it has transcripts that are not wanted, since they were erased. */
    public SortedSet<String> erasedThreads() {
        SortedSet<String> erased =
                rollouts.threadIds().filter(context::isAway).collect(Collectors.toCollection(TreeSet::new));
        erased.removeAll(context.report.ofOthers);
        erased.removeAll(shippedThreads());
        return erased;
    }

    private void start() {
        heartbeats.restore(readHosts());
        watcher.scan();
        heartbeats.distrustUnchecked();
        receipts.catchUp();
        receipts.takeRewound();
        // Whoever asked has given up by now.
        receipts.takeQuestions();
        if (context.masking.isUnsettled()) {
            maskAgain();
        }
        started = true;
    }

    /** Sends what was written up to the stop, which no notification may have told of yet. */
    private void finish() throws InterruptedException {
        watcher.scan();
        rollouts.rewrites.hurry();
        rollouts.sendLive(rollout -> false);
        for (Deadline end = Deadline.after(LAST_WORK);
                (hasWork() || rollouts.rewrites.isUrgent()) && !end.hasPassed(); ) {
            step();
            rollouts.sendLive(rollout -> false);
        }
        uplink.flushWithin(LAST_WORK);
    }

    /** Reads the receipts to their end, and returns whether they show that anything must be sent again. */
    public boolean mustResend() {
        receipts.catchUp();
        rewind();
        return hasWork();
    }

    private void rewind() {
        rollouts.rewind(receipts.takeRewound());
        if (receipts.erasures.takeReturn()) {
            snapshots.forget(receipts.erasures::hasReturned);
            readSmallFilesAgain();
        }
        if (receipts.takeStartOver()) {
            rollouts.replanAll();
            snapshots.forget(all -> true);
            prompts.forget();
            readSmallFilesAgain();
        }
    }

    /** Reads what earlier processes on this host have left in the hosts topic. */
    private ShipperMemory readHosts() {
        Map<String, HostRecord> stored = uplink.hostRecords();
        stored.forEach((key, record) -> {
            if (record instanceof HostRecord.PromptMark mark) {
                promptMarks.put(key, mark);
            }
        });
        return stored.get(heartbeats.key) instanceof HostRecord.Heartbeat beat
                ? requireNonNull(beat.memory())
                : ShipperMemory.NONE;
    }

    private boolean hasWork() {
        return hasFilesToRead() || rollouts.hasLiveLines();
    }

    private boolean hasFilesToRead() {
        return rollouts.hasBacklog() || !changedFiles.isEmpty() || !newFiles.isEmpty();
    }

    private void step() throws InterruptedException {
        boolean full = throttle.holdsBacklog();
        boolean blocked = full && rollouts.hasBacklog();
        if (options.following()) {
            if (!hasFilesToRead()) {
                // Lines that are left wait for receipts.
                Thread.sleep(
                        Math.max(rounds.millisLeft(awakeMillis()), rollouts.hasLiveLines() ? BUSY.toMillis() * 2 : 0));
            }
            watcher.poll(
                    blocked ? BUSY : hasWork() || rollouts.rewrites.isUrgent() ? Duration.ZERO : watcher.patience());
        }
        receipts.poll(
                !options.following() && (blocked || !hasWork()) ? IDLE : Duration.ZERO,
                blocked || rollouts.hasLinesHeldBy(throttle));
        uplink.check();
        if (context.masking.follow(uplink.masker())) {
            maskAgain();
        }
        rewind();
        watcher.scanAndReport(context.dueRetries());
        long roundStart = awakeMillis();
        rounds.sent(rollouts.sendLive(rollout -> options.following() && rollout.isHeldBy(throttle)), roundStart);
        rollouts.checkForRewrites();
        while (!changedFiles.isEmpty()) {
            shipFirst(changedFiles);
        }
        if (!full && rollouts.hasBacklog()) {
            rollouts.sendBacklog();
        } else if (!rollouts.hasBacklog() && !newFiles.isEmpty()) {
            // Files found at startup wait for the rollouts, so that each snapshot is merged once, with a whole rollout.
            shipFirst(newFiles);
        }
        readReleased();
        if (context.masking.isUnsettled() && !hasWork() && !context.hasRetries()) {
            uplink.flush();
            context.masking.settle();
        }
        answerQuestions();
        context.report.rollouts = rollouts.count();
        context.report.keptBack = context.privacy.keptBack().size();
        context.report.hasCaughtUp |= !hasFilesToRead();
        context.report.stepped();
        heartbeats.sendIfDue();
        uplink.dispatch();
    }

    private void readReleased() {
        context.withheld.takeReleased().forEach((path, threadIds) -> {
            SourceFile file = smallFiles.get(path);
            if (file != null && file.kind() == SourceFile.Kind.PROMPTS) {
                prompts.owe(path, threadIds);
            }
            if (file != null && !newFiles.containsKey(path)) {
                changedFiles.put(path, file);
            }
        });
    }

    private static long awakeMillis() {
        return TimeUnit.NANOSECONDS.toMillis(AwakeTime.nanos());
    }

    /** An erasure relies on the answers, so they go by the files as they are now. */
    private void answerQuestions() {
        Map<String, Receipt.FileQuestion> questions = receipts.takeQuestions();
        if (!questions.isEmpty() && options.following()) {
            watcher.scan();
            while (!changedFiles.isEmpty() || !newFiles.isEmpty()) {
                shipFirst(changedFiles.isEmpty() ? newFiles : changedFiles);
            }
            answers.send(questions);
        }
    }

    /** Compares every file with what was sent of it. One that the rules now mask differently counts as rewritten. */
    private void maskAgain() {
        rollouts.distrustSince(Long.MIN_VALUE);
        prompts.forget();
        readSmallFilesAgain();
    }

    private void readSmallFilesAgain() {
        smallFiles.forEach((path, file) -> {
            if (!changedFiles.containsKey(path)) {
                newFiles.put(path, file);
            }
        });
    }

    private void shipFirst(Map<Path, SourceFile> files) {
        SourceFile file = files.remove(files.keySet().iterator().next());
        try {
            switch (requireNonNull(file).kind()) {
                case SNAPSHOT -> snapshots.ship(file);
                case PROMPTS -> prompts.ship(file);
                default ->
                    JsonLines.titles(file, context.host, context.masking.masker(), context::deadLetter).stream()
                            .filter(title -> !context.keeps(title.threadId(), file))
                            .forEach(context::sendTitle);
            }
            if (file.kind() != SourceFile.Kind.SNAPSHOT) {
                context.accepted(file);
            }
        } catch (NoSuchFileException | EOFException gone) {
            // The file was deleted or cut while it was read. What was shipped of it stays in the history.
        } catch (IOException e) {
            context.failed(file, null, e);
        }
    }

    @Override
    public void close() throws IOException {
        try (uplink;
                watcher;
                rollouts) {
            // Before its start it knows nothing, and would overwrite what its last process has left.
            if (started) {
                heartbeats.send(true, hasEndedForGood);
            }
        }
    }

    private static SourceFile unopened(Path path) {
        return new SourceFile(SourceFile.Kind.ROLLOUT, new SourceFile.Root(null, path), path, 0, 0);
    }

    private final class Listener implements FolderWatcher.Listener {
        @Override
        public void changed(SourceFile file) {
            if (file.kind() == SourceFile.Kind.ROLLOUT) {
                rollouts.changed(file);
            } else {
                smallFiles.put(file.path(), file);
                newFiles.remove(file.path());
                (started ? changedFiles : newFiles).put(file.path(), file);
            }
        }

        @Override
        public void removed(SourceFile file) {
            if (file.kind() == SourceFile.Kind.ROLLOUT) {
                rollouts.removed(file);
            }
            smallFiles.remove(file.path());
            snapshots.removed(file.path());
            context.refusals.forgetUnreadable(file.path());
        }

        @Override
        public void unreadable(Path path, IOException cause) {
            context.failed(unopened(path), null, cause);
        }

        @Override
        public void readable(Path path) {
            context.accepted(unopened(path));
        }

        @Override
        public boolean hasFailed(Path file) {
            return context.refusals.isUnreadable(file);
        }

        @Override
        public void notNotified(IOException cause) {
            context.observer.warn(
                    "the system no longer tells of changed files (" + RefusedFile.cause(cause)
                            + "), so some lines come up to 30 s late. On Linux, raise fs.inotify.max_user_watches and max_user_instances");
        }
    }
}
