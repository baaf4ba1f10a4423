package dev.turnlog.rules.turn;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnlog.records.ContentStore;
import dev.turnlog.records.Message;
import dev.turnlog.records.Page;
import dev.turnlog.records.Payload;
import dev.turnlog.rules.turn.OpenCalls.OpenCall;
import dev.turnlog.rules.turn.OutputState.JoinableCall;
import dev.turnlog.rules.turn.OutputState.RetainedPage;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives calls their outputs, and joins several for one call into one, since released readers fail on a second.
 *
 * <p>Long texts and full pages leave the store, so adding to them needs their bytes retained. That is done for a window
 * of recent calls: scripts, which report progress as further outputs, and any call that has had two. An output that is
 * still inline in its message's newest page needs no window.
 */
final class Outputs {
    private static final int WINDOW_CALLS = 8;

    /** Each page names the one before it by its hash, so changing one replaces all that follow it. */
    private static final int WINDOW_PAGES = 8;

    private static final int RETAINED_BYTES = 4 << 20;

    /** Each join writes the whole output again, so without this bound the work would grow with the square. */
    private static final long REWRITTEN_BYTES = 64 << 20;

    private final Assembly state;
    private final OutputState own;
    private final NativeStore store;

    Outputs(Assembly state, NativeStore store) {
        this.state = state;
        this.own = state.outputs;
        this.store = store;
    }

    /** Where an assistant message must put its full pages, so that those which a join may need are retained. */
    ContentStore pagesOf(long position) {
        return new ContentStore() {
            @Override
            public Payload.Blob put(byte[] bytes) {
                return store.put(bytes);
            }

            @Override
            public Payload.Blob put(Page page) {
                Payload.Blob blob = store.put(page);
                pageFilled(position, blob, page);
                return blob;
            }
        };
    }

    private void pageFilled(long position, Payload.Blob blob, Page page) {
        Set<Payload.Blob> held = named();
        own.joinable.stream().filter(call -> call.position == position).forEach(call -> call.depth++);
        retainPage(position, blob, page, held);
        trim(held);
    }

    /** Gives a call its first output, and returns the message's new body. */
    Page first(OpenCall call, Page body, String text) {
        byte[] bytes = text.length() > ContentStore.INLINE_CHARS ? text.getBytes(UTF_8) : null;
        Payload output = bytes == null ? new Payload.Inline(text) : store.put(bytes);
        Page answered = body.answer(call.callId(), output, pagesOf(call.position()));
        own.lastAnswered = call.position();
        JoinableCall namesake = find(call.callId());
        if (call.script() || namesake != null) {
            Set<Payload.Blob> held = named();
            own.joinable.remove(namesake);
            if (call.script()) {
                admit(joinable(call.callId(), call.position()), output, bytes, held);
            }
            trim(held);
        }
        return answered;
    }

    /** Adds to a call's output. Returns the changed message, which is not stored yet, or null if it is out of reach. */
    @Nullable
    Message further(String callId, String text) {
        JoinableCall known = find(callId);
        JoinableCall call = known != null ? known : inNewestPage(callId);
        Message caller = call == null ? null : store.message(call.position);
        if (call == null || caller == null) {
            return null;
        }
        // The pages from the one with the output to the newest.
        var pages = new ArrayList<>(List.of(caller.body()));
        while (pages.size() <= call.depth) {
            pages.add(0, store.retainedPage(requireNonNull(pages.get(0).previous())));
        }
        Page page = pages.get(0);
        String joined = textOf(requireNonNull(page.outputOf(callId))) + "\n" + text;
        // Many outputs on one page could each grow, until the page is too large for a record.
        boolean inline = joined.length() <= ContentStore.INLINE_CHARS && page.weight() < 2 * Page.FULL_CHARS;
        byte[] bytes = inline ? null : joined.getBytes(UTF_8);
        Payload output = bytes == null ? new Payload.Inline(joined) : store.put(bytes);
        call.rewritten += bytes == null ? 0 : bytes.length;

        Set<Payload.Blob> held = named();
        page = page.withOutput(callId, output);
        for (Page next : pages.subList(1, pages.size())) {
            own.retainedPages.remove(new RetainedPage(call.position, requireNonNull(next.previous())));
            Payload.Blob blob = store.put(page);
            retainPage(call.position, blob, page, held);
            call.rewritten += blob.size();
            page = new Page(blob, next.parts());
        }
        own.joinable.remove(call);
        admit(call, output, bytes, held);
        trim(held);
        own.lastAnswered = call.position;
        Message.Builder message = caller.edit();
        message.body = page;
        return message.build();
    }

    private @Nullable JoinableCall find(String callId) {
        for (JoinableCall call : own.joinable) {
            if (call.callId.equals(callId)) {
                return call;
            }
        }
        return null;
    }

    private @Nullable JoinableCall inNewestPage(String callId) {
        for (long position : new long[] {state.openPosition(), own.lastAnswered}) {
            Message message = position < 0 ? null : store.message(position);
            Payload output = message == null ? null : message.body().outputOf(callId);
            if (output != null) {
                return output instanceof Payload.Inline ? joinable(callId, position) : null;
            }
        }
        return null;
    }

    private static JoinableCall joinable(String callId, long position) {
        var call = new JoinableCall();
        call.callId = callId;
        call.position = position;
        return call;
    }

    private String textOf(Payload output) {
        return output instanceof Payload.Inline inline
                ? inline.text()
                : new String(store.retainedBytes((Payload.Blob) output), UTF_8);
    }

    /** Makes a call the newest in the window, unless it has passed a bound. */
    private void admit(JoinableCall call, Payload output, byte @Nullable [] bytes, Set<Payload.Blob> held) {
        if (call.rewritten > REWRITTEN_BYTES || (bytes != null && bytes.length > RETAINED_BYTES)) {
            return;
        }
        call.output = output instanceof Payload.Blob blob ? blob : null;
        if (call.output != null && held.add(call.output)) {
            store.retain(call.output, requireNonNull(bytes));
        }
        own.joinable.add(call);
    }

    private void retainPage(long position, Payload.Blob blob, Page page, Set<Payload.Blob> held) {
        own.retainedPages.add(new RetainedPage(position, blob));
        if (held.add(blob)) {
            store.retain(blob, page);
        }
    }

    /** Drops what has left the window, and releases those of the held blobs that nothing names any longer. */
    private void trim(Set<Payload.Blob> held) {
        own.joinable.removeIf(call -> call.depth > WINDOW_PAGES);
        while (own.joinable.size() > WINDOW_CALLS) {
            own.joinable.remove(0);
        }
        var needed = new ArrayList<RetainedPage>();
        for (int i = own.retainedPages.size() - 1; i >= 0; i--) {
            RetainedPage page = own.retainedPages.get(i);
            long newer = needed.stream()
                    .filter(other -> other.position() == page.position())
                    .count();
            if (own.joinable.stream().anyMatch(call -> call.position == page.position() && call.depth > newer)) {
                needed.add(0, page);
            }
        }
        own.retainedPages = needed;
        held.removeAll(named());
        held.forEach(store::release);
    }

    /** Two calls may have the same output, so a blob is retained and released by whether anything names it. */
    private Set<Payload.Blob> named() {
        var blobs = new LinkedHashSet<Payload.Blob>();
        own.retainedPages.forEach(page -> blobs.add(page.blob()));
        for (JoinableCall call : own.joinable) {
            if (call.output != null) {
                blobs.add(call.output);
            }
        }
        return blobs;
    }
}
