package dev.turnlog.read.search;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.lucene.index.DocValues;
import org.apache.lucene.index.NumericDocValues;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.Query;
import org.jspecify.annotations.Nullable;

/** Counts the messages that match, and finds those of one page. A message ranks as its best passage does. */
final class Ranking {
    private final IndexSearcher searcher;
    private final Query query;
    private final SearchQuery.Order order;

    /** One more than the page, which shows whether another follows. */
    private final int kept;

    private final TreeSet<HitPlace> best = new TreeSet<>();
    private final Map<Long, HitPlace> bestByMessage = new HashMap<>();

    /** A hash for each run of a message's passages. That takes far less memory than a set would. */
    private final LongStream.Builder runs = LongStream.builder();

    private @Nullable HitPlace run;

    record Result(List<HitPlace> places, long total) {}

    private Ranking(IndexSearcher searcher, Query query, SearchQuery wanted) {
        this.searcher = searcher;
        this.query = query;
        this.order = wanted.order();
        this.kept = wanted.limit() + 1;
    }

    static Result of(IndexSearcher searcher, Query query, SearchQuery wanted) throws IOException {
        return new Ranking(searcher, query, wanted).after(wanted.after());
    }

    private Result after(@Nullable HitPlace last) throws IOException {
        // A message of an earlier page may have worse passages too, which must not bring it back.
        var given = new HashSet<Long>();
        if (last != null) {
            forEachRun(place -> {
                if (place.compareTo(last) >= 0) {
                    given.add(place.message());
                }
            });
        }
        forEachRun(place -> {
            runs.add(place.message());
            if ((best.size() < kept || place.compareTo(best.first()) > 0) && !given.contains(place.message())) {
                offer(place);
            }
        });
        long[] messages = runs.build().sorted().toArray();
        long total = IntStream.range(0, messages.length)
                .filter(i -> i == 0 || messages[i] != messages[i - 1])
                .count();
        return new Result(List.copyOf(best.descendingSet()), total);
    }

    private void offer(HitPlace place) {
        HitPlace before = bestByMessage.get(place.message());
        if (before != null && before.compareTo(place) >= 0) {
            return;
        }
        if (before != null) {
            best.remove(before);
        }
        best.add(place);
        bestByMessage.put(place.message(), place);
        if (best.size() > kept) {
            bestByMessage.remove(requireNonNull(best.pollFirst()).message());
        }
    }

    /** A message's passages mostly lie together. This passes on the best of each such run. */
    private void forEachRun(Consumer<HitPlace> visitor) throws IOException {
        LuceneIndex.forEachMatch(searcher, query, order == SearchQuery.Order.BEST, segment -> {
            NumericDocValues messages = DocValues.getNumeric(segment.reader(), TextIndex.HIT);
            NumericDocValues times = DocValues.getNumeric(segment.reader(), TextIndex.MILLIS);
            return (doc, scorer) -> {
                messages.advanceExact(doc);
                times.advanceExact(doc);
                long time = times.longValue();
                long rank = switch (order) {
                    case BEST -> Float.floatToIntBits(scorer.score());
                    case NEWEST -> time;
                    case OLDEST -> time == HitPlace.NO_TIME ? time : -time;
                };
                var place = new HitPlace(order, rank, time, messages.longValue());
                if (run != null && run.message() != place.message()) {
                    visitor.accept(run);
                    run = place;
                } else if (run == null || place.compareTo(run) > 0) {
                    run = place;
                }
            };
        });
        if (run != null) {
            visitor.accept(run);
            run = null;
        }
    }
}
