package dev.turnlog.cli;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.ProcessorGroup;
import dev.turnlog.kafka.TopicSets;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.FleetStatus;
import dev.turnlog.ops.erasure.ErasureJob;
import dev.turnlog.ops.erasure.Inventory;
import dev.turnlog.ops.erasure.ReshipCheck;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.SetSettings;
import dev.turnlog.records.Topic;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.Processing;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "erase",
        description = "Erase threads in place, by name or by age. Without --yes it only lists them.",
        footer = {"  turnlog erase 019b7c --with-copies --yes", "  turnlog erase --older-than 90d --yes"})
final class EraseCommand extends TopicsCommand {

    @Parameters(
            paramLabel = "THREAD",
            description = "A unique prefix is enough. With none, it finishes earlier erasures.")
    List<String> threads = new ArrayList<>();

    @Option(
            names = "--older-than",
            paramLabel = "AGE",
            description =
                    "Erase the threads last updated before an age such as 90d, or before a date. One returns if its file grows.")
    @Nullable
    Instant olderThan;

    @Option(names = "--with-copies", description = "Also erase the forks and sub-agents of the named threads.")
    boolean withCopies;

    @Option(names = "--reship", description = "Let the named threads come back from their files as those are now.")
    boolean reship;

    @Option(
            names = "--force",
            description = "With --reship: also erase the threads that no running shipper could send again in full.")
    boolean force;

    @Option(names = "--drop-dead-letters", description = "Also drop the dead letters that belong to no thread.")
    boolean dropLetters;

    @Option(names = "--yes", description = "Erase. It cannot be undone.")
    boolean yes;

    @Mixin
    LayoutOptions layout = new LayoutOptions();

    @Override
    void run() throws IOException, InterruptedException {
        layout.layout(target);
        target.require(threads.isEmpty() || olderThan == null, "name threads or give --older-than, not both");
        target.require(
                !threads.isEmpty() || !(reship || withCopies),
                (reship ? "--reship" : "--with-copies") + " needs a THREAD");
        target.require(
                !threads.isEmpty() || olderThan != null || dropLetters || yes, "name a THREAD, or give --older-than");
        target.require(reship || !force, "--force needs --reship");
        target.require(!threads.contains(""), "a THREAD cannot be empty");
        target.require(olderThan == null || !olderThan.isAfter(Instant.now()), "--older-than cannot be in the future");

        try (Session session = read()) {
            var inventory = new Inventory(session.cluster);
            SortedSet<String> chosen = choose(inventory);
            List<String> otherSets = otherSets(session.cluster, chosen);

            SortedMap<String, String> skipped =
                    reship && !force ? new ReshipCheck(session.cluster).wouldLose(chosen) : new TreeMap<>();
            chosen.removeAll(skipped.keySet());
            list(inventory, chosen);
            skipped.forEach((id, reason) -> Screen.say("Thread " + id + " is skipped: " + reason + "."));
            if (!skipped.isEmpty()) {
                Screen.say(
                        "Start `turnlog run` or `ship` where the files are. With --force, whatever no file holds is lost.");
            }
            if (yes) {
                erase(session, chosen, dropLetters ? inventory.strayLetters() : List.of());
            } else {
                Screen.say("With --yes, this erases " + Terminal.count(chosen.size(), "thread")
                        + ". Nothing has changed.");
            }
            warn(inventory, chosen, otherSets);
            warnOfOldShippers(session.cluster);
            if (yes && !chosen.isEmpty() && !reship) {
                Screen.say(
                        "The agents' own copies stay. Delete Codex's with `codex delete THREAD`, since its databases hold the text too,"
                                + " and Claude Code's transcripts by hand.");
            }
        }
    }

    private SortedSet<String> choose(Inventory inventory) {
        if (olderThan != null) {
            return inventory.olderThan(olderThan);
        }
        var chosen = new TreeSet<String>();
        threads.forEach(name -> chosen.add(ThreadLookup.require(inventory.threadIds(), name)));
        if (withCopies) {
            chosen.addAll(inventory.heirsOf(chosen).keySet());
        }
        return chosen;
    }

    /** Refuses a set whose input another reads. It returns the sets that also hold any of these threads, as after a replay or a load. */
    private static List<String> otherSets(Cluster cluster, Set<String> chosen) {
        SortedMap<String, SetSettings> sets = TopicSets.settings(cluster);
        sets.remove(cluster.connection().topicPrefix());
        sets.forEach((prefix, other) -> {
            if (other.inputPrefix().equals(cluster.settings().inputPrefix())) {
                throw new Failure("the set " + prefix
                        + " has the same input, and would keep the threads; first `turnlog retire` one of the two");
            }
        });
        return sets.keySet().stream()
                .filter(prefix -> {
                    try (Cluster other = Cluster.connect(cluster.connection().withTopicPrefix(prefix))) {
                        return other.readableAmong(List.of(Topic.RECEIPTS)).isEmpty()
                                || !Collections.disjoint(
                                        HostRecords.receiptsByThread(other).keySet(), chosen);
                    }
                })
                .toList();
    }

    /** It prints no title, since that may be the very text that is to go. */
    private static void list(Inventory inventory, SortedSet<String> chosen) {
        for (String id : chosen) {
            Screen.print(id + "  "
                    + inventory
                            .head(id)
                            .map(head -> Terminal.count(head.messageCount(), "message"))
                            .orElse("not in the history")
                    + inventory
                            .updatedAt(id)
                            .map(time -> ", updated " + Terminal.time(time))
                            .orElse(""));
        }
        inventory
                .heirsOf(chosen)
                .forEach((id, source) -> Screen.print(id + "  stays, and may hold what it inherited from " + source));
        inventory
                .strayLetters()
                .forEach(letter -> Screen.print("dead letter " + DeadLettersCommand.id(letter)
                        + "  belongs to no thread: "
                        + Terminal.line((letter.host().isEmpty() ? "" : letter.host() + ":") + letter.path(), 400)
                        + ", offset " + letter.offset()));
        Screen.flush();
    }

    private void erase(Session session, SortedSet<String> chosen, List<DeadLetter> letters)
            throws IOException, InterruptedException {
        if (!session.becomeOnlyWriter()
                && !new ProcessorGroup(session.cluster).hostsWithOtherRules().isEmpty()) {
            throw new Failure(
                    "processors of another release are working on " + target.topicPrefix + "; upgrade them first");
        }
        List<Erasure> wanted = chosen.stream()
                .map(id -> olderThan != null
                        ? Erasure.byAge(id, olderThan)
                        : Erasure.of(id, reship ? Erasure.Reason.RESHIP : Erasure.Reason.NAMED))
                .toList();
        session.upgradeEmbedded();
        var process = new ProcessOptions();
        process.layout = layout;
        try (Processing processing = process.open(target, session, false)) {
            Waits.forOtherWriter(session, processing);
            BooleanSupplier stop = Waits.stopOf(session);
            report(
                    ErasureJob.run(
                            session.cluster,
                            processing,
                            session.disks(processing, stop),
                            new Display(stop),
                            wanted,
                            letters),
                    letters.size());
            if (session.becomeOnlyWriter()) {
                // On a folder of an earlier release this processor has begun a rebuild, which no other would end.
                RebuildDisplay.await(processing, stop, thread -> false);
            }
        }
    }

    private record Display(BooleanSupplier stop) implements ErasureJob.Observer {
        @Override
        public void say(String line) {
            Screen.say(line);
        }

        @Override
        public void progress(long done, long total) {
            Screen.progress("Keeping the other threads", done, total);
        }

        @Override
        public boolean mustStop() {
            return stop.getAsBoolean();
        }
    }

    private void report(ErasureJob.Outcome outcome, int letters) {
        outcome.spared()
                .forEach(id -> Screen.say("Thread " + id + " stays: it has grown meanwhile, or has input waiting."));
        Screen.say("Erased " + Terminal.count(outcome.erased().size(), "thread")
                + (dropLetters ? ", and dropped " + Terminal.count(letters, "dead letter") : "") + "."
                + (reship ? " Shippers send the files again, as does the next backfill." : ""));
        outcome.left().forEach(Screen::say);
    }

    private static void warnOfOldShippers(Cluster cluster) {
        HostRecords.heartbeats(cluster).values().stream()
                .filter(beat -> FleetStatus.isTooOld(beat) && FleetStatus.isAlive(beat, Instant.now()))
                .map(beat -> Terminal.line(beat.host(), 80))
                .distinct()
                .forEach(host -> Screen.say(
                        "turnlog cannot be sure that an erased thread stays out of the input: the shipper on " + host
                                + " is too old. Upgrade it, and run `turnlog erase --yes` again."));
    }

    private void warn(Inventory inventory, SortedSet<String> chosen, List<String> otherSets) {
        if (olderThan == null && !inventory.heirsOf(chosen).isEmpty()) {
            Screen.say("Forks and sub-agents keep what they inherited. --with-copies erases them too.");
        }
        if (!dropLetters && !inventory.strayLetters().isEmpty()) {
            Screen.say(
                    "A dead letter that belongs to no thread may hold any thread's text. --drop-dead-letters drops those.");
        }
        if (!otherSets.isEmpty()) {
            Screen.say("A replay may have left copies in " + String.join(", ", otherSets)
                    + ". Erase there too, with --topic-prefix.");
        }
    }
}
