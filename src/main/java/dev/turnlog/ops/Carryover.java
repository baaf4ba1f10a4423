package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.HostRecords;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicScan;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Table;
import dev.turnlog.model.TurnRow;
import dev.turnlog.records.Control;
import dev.turnlog.records.ErasureNotice;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.DurableFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What a set knows that its input does not, and that must hold when its output is made anew: which turns have fired their
 * triggers, which dead letters an operator has dropped, and whose the erased threads were.
 */
record Carryover(List<Item> items) {
    private static final int TURNS_IN_A_RECORD = 1000;

    @SuppressWarnings("ArrayRecordComponent") // Items are never compared.
    record Item(Topic topic, String key, byte[] value) {}

    static Carryover of(Cluster set) {
        var items = new ArrayList<Item>();
        finishedTurns(set).forEach((threadId, turnIds) -> {
            List<String> all = List.copyOf(turnIds);
            for (int from = 0; from < all.size(); from += TURNS_IN_A_RECORD) {
                var turns = new Control.FinishedBefore(
                        threadId, all.subList(from, Math.min(all.size(), from + TURNS_IN_A_RECORD)));
                items.add(new Item(Topic.CONTROL, threadId + "/finished-before/" + from, Codec.encode(turns)));
            }
        });
        if (set.describe(Topic.RECEIPTS).isPresent()) {
            Set<String> absent = Erasures.absent(set).keySet();
            HostRecords.receipts(set).forEach((key, receipt) -> {
                if ((receipt instanceof ErasureNotice notice && notice.kind() == ErasureNotice.Kind.DROPPED)
                        || (receipt instanceof Receipt.OriginReceipt && absent.contains(Keys.threadOf(key)))) {
                    items.add(new Item(Topic.RECEIPTS, key, Codec.encode(receipt)));
                }
            });
        }
        return new Carryover(items);
    }

    /** A turn ends in both tables at once, so after a power cut either may know what the other has lost. */
    private static Map<String, Set<String>> finishedTurns(Cluster set) {
        var byThread = new TreeMap<String, Set<String>>();
        for (Topic topic : set.readableAmong(List.of(Topic.FINISHED_TURNS, Topic.TURNS))) {
            TopicScan.table(
                            set,
                            topic,
                            (key, value) ->
                                    (topic == Topic.FINISHED_TURNS || hasEnded(RowCodec.decode(value, Table.TURNS)))
                                            ? true
                                            : null)
                    .keySet()
                    .forEach(key -> byThread.computeIfAbsent(Keys.threadOf(key), id -> new TreeSet<>())
                            .add(key.substring(key.indexOf('/') + 1)));
        }
        return byThread;
    }

    private static boolean hasEnded(TurnRow turn) {
        return !turn.inherited() && turn.status() != MessageStatus.RUNNING;
    }

    /** The set's processors must not have started yet. */
    void sendTo(Cluster set) {
        try (var sender = new RecordSender(set, false)) {
            items.stream()
                    .filter(item -> !set.settings().without().contains(Keys.threadOf(item.key())))
                    .forEach(item -> sender.post(item.topic(), item.key(), item.value()));
            sender.flush();
        }
    }

    void save(Path file) throws IOException {
        DurableFile.write(
                file,
                items.stream()
                        .map(item -> item.topic() + " " + Base64.getEncoder().encodeToString(item.value()) + " "
                                + item.key() + "\n")
                        .collect(Collectors.joining()));
    }

    static Carryover load(Path file) throws IOException {
        return new Carryover(Files.readAllLines(file).stream()
                .map(line -> line.split(" ", 3))
                .map(fields -> new Item(
                        Topic.valueOf(fields[0]), fields[2], Base64.getDecoder().decode(fields[1])))
                .toList());
    }
}
