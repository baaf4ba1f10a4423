package dev.turnlog.read.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.model.HistoryEntry;
import dev.turnlog.model.HistoryMessage;
import dev.turnlog.model.HistoryNote;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.Source;
import dev.turnlog.model.View;
import dev.turnlog.records.Chunk;
import dev.turnlog.records.Entry;
import dev.turnlog.records.Message;
import dev.turnlog.records.Note;
import dev.turnlog.records.Part;
import dev.turnlog.records.Payload;
import dev.turnlog.records.ThreadHead;
import dev.turnlog.records.avro.Codec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns stored records into the public model's values, fetching the long texts and pages in the content topic. */
public final class ContentResolver {
    private final BiFunction<String, Integer, byte[]> chunks;

    /** Takes a function that returns the value of a content record, given its hash and chunk number. */
    public ContentResolver(BiFunction<String, Integer, byte[]> chunks) {
        this.chunks = chunks;
    }

    public static Stream<@Nullable Payload> payloads(ThreadHead head) {
        return Stream.of(head.title(), head.lastAgentMessage(), head.error());
    }

    static Stream<@Nullable Payload> payloads(Entry entry) {
        var payloads = new ArrayList<@Nullable Payload>();
        payloads.add(entry.body().previous());
        payloads.add(entry instanceof Message message ? message.origin() : null);
        entry.body().parts().forEach(part -> addPayloads(part, payloads));
        return payloads.stream();
    }

    private static void addPayloads(Part part, List<@Nullable Payload> payloads) {
        if (part instanceof Part.Text text) {
            payloads.add(text.text());
        } else if (part instanceof Part.Reasoning reasoning) {
            payloads.add(reasoning.text());
        } else if (part instanceof Part.Image image) {
            Collections.addAll(payloads, image.data(), image.path());
        } else if (part instanceof Part.Tool tool) {
            Collections.addAll(payloads, tool.input(), tool.output());
        } else if (part instanceof Part.Result result) {
            payloads.add(result.output());
        }
    }

    static long size(@Nullable Payload payload) {
        return payload == null ? 0 : payload instanceof Payload.Blob blob ? blob.size() : payload.weight();
    }

    /** The bytes that loading a part reads. An image's own bytes are not among them. */
    static long size(Part part) {
        if (part instanceof Part.Image image) {
            return image.weight() + size(image.path());
        }
        var payloads = new ArrayList<@Nullable Payload>();
        addPayloads(part, payloads);
        return payloads.stream().mapToLong(ContentResolver::size).sum();
    }

    /** The most stored bytes that are in memory at one time while an entry is read part by part. */
    long peakBytes(Entry entry) {
        return new FoldedParts(entry.body(), this).peakBytes()
                + size(entry instanceof Message message ? message.origin() : null);
    }

    byte[] bytes(Payload.Blob blob) {
        ByteBuffer all = ByteBuffer.allocate(Math.toIntExact(blob.size()));
        for (int chunk = 0; chunk < blob.chunks(); chunk++) {
            all.put(Codec.decode(chunks.apply(blob.sha256(), chunk), Chunk.class)
                    .bytes());
        }
        return all.array();
    }

    String text(Payload payload) {
        return payload instanceof Payload.Inline inline
                ? inline.text()
                : new String(bytes((Payload.Blob) payload), UTF_8);
    }

    @Nullable
    String optionalText(@Nullable Payload payload) {
        return payload == null ? null : text(payload);
    }

    public HistoryThread thread(ThreadHead head) {
        return new HistoryThread(
                head.threadId(),
                optionalText(head.title()),
                head.status(),
                optionalText(head.lastAgentMessage()),
                optionalText(head.error()),
                head.forkedFrom(),
                head.parentThreadId(),
                head.inheritedBefore(),
                head.codexVersion(),
                head.sessionId(),
                head.createdAt(),
                head.updatedAt(),
                head.messageCount(),
                head.config(),
                head.usage(),
                head.spending(),
                head.merge(),
                head.warnings(),
                head.unreadableLines(),
                head.unknownTypes(),
                head.provenance());
    }

    HistoryEntry entry(Entry entry, View view) {
        var parts = new FoldedParts(entry.body(), this);
        if (entry instanceof Note note) {
            return new HistoryNote(
                    note.threadId(),
                    note.id(),
                    note.position(),
                    note.kind(),
                    note.timestamp(),
                    note.turnId(),
                    parts.text(),
                    parts);
        }
        Message message = (Message) entry;
        return new HistoryMessage(
                message.threadId(),
                message.id(),
                message.role(),
                view == View.NATIVE ? Source.NATIVE : message.source(),
                message.position(),
                message.timestamp(),
                message.turnId(),
                message.nativeId(),
                message.nativePosition(),
                message.nativeTurnKey(),
                message.codexAppTurnKey(),
                message.replyToRequestId(),
                optionalText(message.origin()),
                message.status(),
                message.usage(),
                message.text() != null ? message.text() : parts.text(),
                parts);
    }
}
