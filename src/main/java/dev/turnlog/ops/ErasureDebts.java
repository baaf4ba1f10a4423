package dev.turnlog.ops;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.Erasures;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.records.Erasure;
import dev.turnlog.records.StatusRecord.ErasedThread;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The threads for which {@code turnlog erase} must run again.
 *
 * @param unfinished those whose erasure has begun and is not done
 * @param shippedAgain those of which the input topics have got more text since it was done
 */
public record ErasureDebts(SortedSet<String> unfinished, SortedSet<String> shippedAgain) {

    public static ErasureDebts read(Cluster cluster, SetStatus status) {
        var unfinished = new TreeSet<String>();
        SortedMap<String, Erasure> latest = Erasures.latest(cluster);
        latest.values().stream()
                .filter(erasure -> !erasure.done())
                .map(Erasure::threadId)
                .forEach(unfinished::add);

        var shippedAgain = new TreeSet<String>();
        status.erased().stream()
                .filter(ErasedThread::late)
                .map(ErasedThread::threadId)
                .forEach(shippedAgain::add);
        if (!latest.isEmpty()) {
            // No processor reads the prompts.
            shippedAgain.addAll(PromptList.shippedAgain(cluster, latest));
        }
        shippedAgain.removeAll(unfinished);
        return new ErasureDebts(unfinished, shippedAgain);
    }

    /** Lines for an operator. */
    public List<String> describe() {
        var lines = new ArrayList<String>();
        if (!unfinished.isEmpty()) {
            lines.add("the erasure of " + list(unfinished)
                    + " is not finished; unless it is running, run `turnlog erase --yes`");
        }
        if (!shippedAgain.isEmpty()) {
            lines.add("more of the erased " + list(shippedAgain)
                    + " was shipped, and stays in the input until you run `turnlog erase --yes` again");
        }
        return lines;
    }

    private static String list(SortedSet<String> threads) {
        return (threads.size() == 1 ? "thread " : "threads ")
                + threads.stream().limit(5).collect(Collectors.joining(", "))
                + (threads.size() > 5 ? " and " + (threads.size() - 5) + " more" : "");
    }
}
