package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Json;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** The figures of all threads in a set, from the files topic. */
public record Totals(
        long threads,
        long messages,
        long unreadableLines,
        SortedMap<String, Long> statuses,
        SortedMap<String, Long> modes,
        SortedMap<String, Long> warnings,
        SortedMap<String, Long> unknownTypes) {

    public static Totals read(Cluster cluster) {
        return of(TopicScan.table(
                        cluster,
                        Topic.RECEIPTS,
                        (key, value) -> Keys.isTally(key) ? Codec.decodeIfKnown(value, Receipt.class) : null)
                .values());
    }

    static Totals of(Collection<Receipt> receipts) {
        List<Receipt.Tally> tallies = receipts.stream()
                .filter(Receipt.Tally.class::isInstance)
                .map(Receipt.Tally.class::cast)
                .toList();
        var statuses = new TreeMap<String, Long>();
        var modes = new TreeMap<String, Long>();
        var warnings = new TreeMap<String, Long>();
        var unknown = new TreeMap<String, Long>();
        for (Receipt.Tally tally : tallies) {
            statuses.merge(tally.status(), 1L, Long::sum);
            modes.merge(Json.word(tally.mode()), 1L, Long::sum);
            tally.warnings().forEach(code -> warnings.merge(code, 1L, Long::sum));
            tally.unknownTypes().forEach((type, lines) -> unknown.merge(type, lines, Long::sum));
        }
        return new Totals(
                tallies.size(),
                tallies.stream().mapToLong(Receipt.Tally::messageCount).sum(),
                tallies.stream().mapToLong(Receipt.Tally::unreadableLines).sum(),
                statuses,
                modes,
                warnings,
                unknown);
    }

    /** Lines for an operator. */
    public List<String> describe() {
        return List.of(
                "History:  " + Terminal.count(threads, "thread") + ", " + Terminal.count(messages, "message"),
                "Skipped:  " + Terminal.count(unreadableLines, "unreadable line") + "; unknown types: "
                        + Terminal.counts(unknownTypes),
                "Warnings: " + Terminal.counts(warnings));
    }
}
