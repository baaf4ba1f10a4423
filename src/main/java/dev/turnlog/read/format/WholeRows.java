package dev.turnlog.read.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.MessageRow;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.model.ToolCalls;
import dev.turnlog.model.View;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.json.RowCodec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A thread's rows as {@code export --table} prints them: with a message's text, and a call's input and output, whole. */
public final class WholeRows {
    private final Conversation conversation;
    private @Nullable HistoryMessage loaded;

    /** Where the tool parts of the loaded message stand, by their rows' keys: a part's index, and then its child's. */
    private final Map<String, List<Integer>> places = new HashMap<>();

    private WholeRows(Conversation conversation) {
        this.conversation = conversation;
    }

    public static Stream<ObjectNode> of(Conversation conversation, Table<?> table) {
        var whole = new WholeRows(conversation);
        Map<String, String> savedIds = table == Table.MESSAGES ? whole.savedIds() : Map.of();
        return conversation.rows(table).map(row -> {
            ObjectNode columns = RowCodec.columns(row);
            if (row instanceof MessageRow message && message.textChars() > Excerpt.MESSAGE_CHARS) {
                conversation
                        .message(View.CANONICAL, savedIds.getOrDefault(message.messageId(), message.messageId()))
                        .ifPresent(found -> columns.put("text", Excerpt.clean(found.text())));
            } else if (row instanceof CallRow call
                    && Math.max(call.inputChars(), requireNonNullElse(call.outputChars(), 0L)) > Excerpt.CHARS) {
                whole.partOf(call)
                        .ifPresent(part -> columns.put("input", Excerpt.clean(part.input()))
                                .put("output", part.output() == null ? null : Excerpt.clean(part.output())));
            }
            return columns;
        });
    }

    /** The ids of the long saved messages, by the ids of their rows. */
    private Map<String, String> savedIds() {
        var ids = new HashMap<String, String>();
        if (conversation
                .rows(Table.MESSAGES)
                .anyMatch(row -> row.source() == Source.SNAPSHOT && row.textChars() > Excerpt.MESSAGE_CHARS)) {
            conversation
                    .messages(View.CANONICAL)
                    .filter(message -> message.nativeId() != null)
                    .forEach(message -> ids.put(message.nativeId(), message.id()));
        }
        return ids;
    }

    private Optional<MessagePart.ToolPart> partOf(CallRow call) {
        if (loaded == null || !loaded.id().equals(call.messageId())) {
            loaded = conversation.message(View.NATIVE, call.messageId()).orElse(null);
            places.clear();
            if (loaded != null) {
                locate(new ToolCalls(conversation, loaded), loaded.parts(), List.of());
            }
        }
        List<Integer> place = places.get(call.key());
        if (loaded == null || place == null) {
            return Optional.empty();
        }
        var part = (MessagePart.ToolPart) loaded.parts().get(place.get(0));
        for (int child : place.subList(1, place.size())) {
            part = part.children().get(child);
        }
        return Optional.of(part);
    }

    private void locate(ToolCalls calls, List<? extends MessagePart> parts, List<Integer> parent) {
        for (int i = 0; i < parts.size(); i++) {
            if (parts.get(i) instanceof MessagePart.ToolPart tool) {
                List<Integer> place =
                        Stream.concat(parent.stream(), Stream.of(i)).toList();
                calls.next(tool).ifPresent(row -> places.put(row.key(), place));
                locate(calls, tool.children(), place);
            }
        }
    }
}
