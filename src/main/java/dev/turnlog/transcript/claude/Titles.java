package dev.turnlog.transcript.claude;

import dev.turnlog.history.HistoryBuilder;
import dev.turnlog.records.Gist;
import dev.turnlog.transcript.Latest;
import java.util.List;

/** Names a thread by the last title that its user gave, else the model's last, else the last summary of its own lines. */
record Titles(ClaudeState state, HistoryBuilder history) {
    private static final List<String> FIELDS_BY_RANK = List.of("", "summary", "aiTitle", "customTitle");

    /** A file may open with the summaries of all its folder's sessions, and its own is among the last. */
    private static final int WAITING = 64;

    record Summary(long leafHash, String text) {}

    void take(ClaudeLine line) {
        String field = line.is("summary") ? "summary" : line.is("ai-title") ? "aiTitle" : "customTitle";
        String title = line.word(field);
        String leaf = line.word("leafUuid");
        if (title == null) {
            return;
        }
        if (!line.is("summary") || history.rewinds.wasRead(leaf)) {
            offer(title, FIELDS_BY_RANK.indexOf(field));
            state.summaries.clear();
        } else if (leaf != null && state.titleRank <= 1) {
            Latest.add(state.summaries, new Summary(Gist.hashOf(leaf), title), WAITING);
        }
    }

    /** A summary may stand before the line that it is of. */
    void lineRead(String id) {
        for (int i = state.summaries.size() - 1; i >= 0; i--) {
            if (state.summaries.get(i).leafHash() == Gist.hashOf(id)) {
                offer(state.summaries.get(i).text(), 1);
                state.summaries.subList(0, i + 1).clear();
                return;
            }
        }
    }

    private void offer(String title, int rank) {
        if (rank >= state.titleRank) {
            state.titleRank = rank;
            history.state.description.rename(title);
        }
    }
}
