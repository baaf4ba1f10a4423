package dev.turnlog.mcp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.View;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.read.mirror.Unread;
import dev.turnlog.read.query.Arguments;
import dev.turnlog.read.query.CallParts;
import dev.turnlog.read.query.RowFilter;
import dev.turnlog.read.query.RowPlace;
import dev.turnlog.read.query.ThreadFilter;
import dev.turnlog.read.search.IndexedHistory;
import dev.turnlog.read.search.Indexes;
import dev.turnlog.support.WrongInput;
import java.io.IOException;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One call of a tool.
 *
 * @param caller the thread of the agent that asks, if its client has named that
 * @param admit is told of each value before it is loaded, and throws if there is no memory for it
 */
record Question(
        IndexedHistory history, Arguments given, @Nullable String caller, Consumer<Unread<?>> admit, Prices prices) {
    static final int MAX_LIST = 25;

    interface Reading {
        ObjectNode from(StoredConversation conversation, String threadId);
    }

    /** An agent has its own thread before it already, and would find its own question first. */
    Indexes others() {
        boolean withOwn = given.flag("include_own") || given.text("thread") != null;
        return caller == null || withOwn ? history.indexes() : history.indexes().without(caller);
    }

    ThreadFilter threads() {
        return history.checked(given.threads("status").withModelAtAnyTime());
    }

    int limit() {
        return given.limit(10, MAX_LIST);
    }

    String threadId() throws IOException {
        return history.indexes().threads().resolve(given.required("thread")).orElseThrow(Question::noThread);
    }

    ObjectNode read(Reading reading) throws IOException {
        String threadId = threadId();
        return history.read(threadId, conversation -> reading.from(conversation, threadId))
                .orElseThrow(Question::noThread);
    }

    private static IllegalArgumentException noThread() {
        return new WrongInput("thread: there is no such thread; search and list_threads give ids");
    }

    HistoryMessage message(StoredConversation conversation, View view, String id) {
        return (HistoryMessage) load(conversation
                .messageItem(view, id)
                .orElseThrow(() -> new WrongInput(
                        "message: the thread has no such message; pass the view too, if it came with one"))
                .entry());
    }

    <T> T load(Unread<T> value) {
        admit.accept(value);
        return value.load();
    }

    /** Visits a page of the calls that match, newest first. Returns the cursor of the next page, if there is one. */
    @Nullable
    String forEachCall(RowFilter filter, BiConsumer<StoredConversation, CallRow> visitor) throws IOException {
        RowPlace last = given.parsed("after", RowPlace::parse);
        List<TableRow> calls =
                history.newest(history.rows(others(), Table.CALLS, filter, threads()), last, limit() + 1);
        calls.stream()
                .limit(limit())
                .forEach(call -> history.read(call.threadId(), conversation -> {
                    visitor.accept(conversation, (CallRow) call);
                    return true;
                }));
        return calls.size() > limit() ? RowPlace.of(calls.get(limit() - 1)).cursor() : null;
    }

    /** Says where {@code read_call} finds a call. That is in the native view, since a snapshot's copy of the message may lack it. */
    void addPlace(StoredConversation conversation, CallRow call, ObjectNode json) {
        conversation.messageItem(View.NATIVE, call.messageId()).ifPresent(item -> admit.accept(item.entry()));
        new CallParts(conversation).addressOf(call).ifPresent(address -> {
            Brief.view(json.put("message", call.messageId()), View.NATIVE);
            json.put("part", address);
        });
    }
}
