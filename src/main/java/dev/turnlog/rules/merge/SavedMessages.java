package dev.turnlog.rules.merge;

import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Source;
import dev.turnlog.records.ContentStore;
import dev.turnlog.records.Gist;
import dev.turnlog.records.Message;
import dev.turnlog.records.Part;
import dev.turnlog.rules.ReplyPattern;
import dev.turnlog.rules.snapshot.SavedMessage;
import dev.turnlog.support.Json;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Converts a snapshot's entries into history messages with unique ids. Entries that the snapshot gives the same id
 * become one message, with the fuller content. When a derived id collides, the later entry gets a suffix such as
 * {@code :2}.
 */
public final class SavedMessages implements Consumer<SavedMessage> {
    /** A warning names five, and says whether there are more. */
    private static final int NAMED_CONFLICTS = 6;

    private final String threadId;
    private final ReplyPattern replies;
    private final ContentStore contents;
    private final BiConsumer<Message, String> sink;
    private final Map<String, Held> held = new HashMap<>();
    private final Map<String, Integer> collisions = new HashMap<>();
    private final Set<String> conflicts = new LinkedHashSet<>();

    private record Held(int position, boolean given, long textHash, long textLength, int calls) {}

    /** The sink receives each message with its whole text. It receives the same position again if a fuller copy of that message follows. */
    public SavedMessages(
            String threadId, ReplyPattern replies, ContentStore contents, BiConsumer<Message, String> sink) {
        this.threadId = threadId;
        this.replies = replies;
        this.contents = contents;
        this.sink = sink;
    }

    public int count() {
        return held.size();
    }

    /** Returns the ids that the snapshot gives to more than one message, with different texts. */
    public List<String> conflicts() {
        return List.copyOf(conflicts);
    }

    @Override
    public void accept(SavedMessage saved) {
        StableId id = StableId.of(threadId, saved, replies);
        Held first = held.get(id.value());
        var next = new Held(
                held.size(),
                id.given(),
                Gist.hashOf(saved.content()),
                saved.content().length(),
                saved.toolCalls().size());
        if (first == null) {
            keep(id.value(), id.isReply(), saved, next);
        } else if (!id.given() || !first.given()) {
            keep(unused(id.value()), id.isReply(), saved, next);
        } else {
            if (first.textHash() != next.textHash() && conflicts.size() < NAMED_CONFLICTS) {
                conflicts.add(id.value());
            }
            if (next.textLength() > first.textLength()
                    || (next.textLength() == first.textLength() && next.calls() > first.calls())) {
                keep(
                        id.value(),
                        id.isReply(),
                        saved,
                        new Held(first.position(), true, next.textHash(), next.textLength(), next.calls()));
            }
        }
    }

    private String unused(String wanted) {
        String id;
        do {
            id = wanted + ":" + collisions.merge(wanted, 2, (last, unused) -> last + 1);
        } while (held.containsKey(id));
        return id;
    }

    private void keep(String id, boolean reply, SavedMessage saved, Held place) {
        held.put(id, place);
        String role = reply ? Message.ASSISTANT : saved.role();
        var builder = new Message.Builder(threadId, id, role, Source.SNAPSHOT, place.position());
        builder.timestamp = saved.timestamp();
        builder.codexAppTurnKey = saved.codexAppTurnKey();
        builder.nativeTurnKey = saved.nativeTurnKey();
        builder.status = role.equals(Message.ASSISTANT) ? MessageStatus.COMPLETED : null;
        if (reply) {
            builder.replyToRequestId = id.substring(ReplyPattern.ID_PREFIX.length());
            builder.origin = contents.text(Json.text(
                    saved.crossConversation().isObject()
                            ? saved.crossConversation()
                            : Json.object().put("replyRequestId", builder.replyToRequestId)));
        }
        int calls = 0;
        for (SavedMessage.ToolCall call : saved.toolCalls()) {
            calls++;
            String callId = call.id() != null ? call.id() : "call:" + calls;
            builder.add(
                    new Part.Tool(
                            callId,
                            call.name(),
                            contents.text(call.input()),
                            contents.optionalText(call.result()),
                            null),
                    contents);
        }
        builder.addText(saved.content(), contents);
        for (SavedMessage.Attachment image : saved.attachments()) {
            builder.add(
                    new Part.Image(image.mediaType(), null, contents.optionalText(image.fileName()), null), contents);
        }
        Message message = builder.build();
        sink.accept(message, saved.content());
    }
}
