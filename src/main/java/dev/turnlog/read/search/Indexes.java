package dev.turnlog.read.search;

import dev.turnlog.model.Table;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.support.Records;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The questions that take more than one of a cache's indexes. Each answer keeps to the threads that its thread index finds. */
public final class Indexes {
    private final ThreadIndex threads;
    private final RowIndex rows;
    private final TextIndex text;

    Indexes(ThreadIndex threads, RowIndex rows, TextIndex text) {
        this.threads = threads;
        this.rows = rows;
        this.text = text;
    }

    public Indexes within(ThreadScope scope) {
        return new Indexes(threads.within(scope), rows, text);
    }

    public Indexes without(String threadId) {
        return new Indexes(threads.without(threadId), rows, text);
    }

    public ThreadIndex threads() {
        return threads;
    }

    MatchingRows rows(Table<?> table, RowFilter filter, ThreadFilter of) throws IOException {
        return new MatchingRows(rows, table, filter, threads.chosenBy(of));
    }

    public HitPage search(SearchQuery query) throws IOException {
        List<String> chosen = threads.chosenBy(query.threads());
        if (query.thread() != null) {
            List<String> passing = chosen;
            chosen = threads.resolve(query.thread()).filter(id -> passing == null || passing.contains(id)).stream()
                    .toList();
        }
        HitPage page = text.search(query, chosen);
        // The text is indexed later than the threads, so it may still have one that was just erased or left the scope.
        Map<String, String> titles =
                threads.titles(page.hits().stream().map(Hit::threadId).toList());
        return new HitPage(
                page.hits().stream()
                        .flatMap(hit -> Stream.ofNullable(titles.get(hit.threadId()))
                                .map(title -> Records.with(hit, "title", title)))
                        .toList(),
                page.total(),
                page.next());
    }
}
