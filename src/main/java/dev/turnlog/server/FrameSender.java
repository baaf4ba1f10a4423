package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.mirror.StoredConversation;
import dev.turnlog.support.Json;
import dev.turnlog.support.WrongInput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.commons.io.function.IOBiFunction;
import org.eclipse.jetty.websocket.api.Session;
import org.jspecify.annotations.Nullable;

/** Sends one socket's frames within the server's {@link Capacity}. A socket has no 503, so it waits for room. */
record FrameSender(Session socket, SocketLogin login, Capacity capacity) {
    private static final Duration RETRY = Duration.ofSeconds(1);

    /** The size of a frame that has gone out, and what its {@link Frames.Slice} said of the next. */
    record Sent(long bytes, @Nullable String older, int remaining) {}

    /** For a short frame that holds nothing of the history. */
    void send(JsonNode frame) throws IOException {
        var out = new FrameStream(socket);
        out.write(Json.text(frame).getBytes(UTF_8));
        out.finish();
    }

    /** Sends a frame from one version of a thread. The result is empty if the token has no such thread now. */
    Optional<Sent> send(
            String threadId,
            JsonFormat.Variant variant,
            BiFunction<StoredConversation, Capacity.Place, Frames.Slice> slicing)
            throws IOException, InterruptedException {
        return send(threadId, false, variant, slicing);
    }

    /** The same for a thread's line in the list. */
    Optional<Sent> sendListed(String threadId) throws IOException, InterruptedException {
        return send(threadId, true, JsonFormat.Variant.EXPORT, Frames::threadUpdate);
    }

    private Optional<Sent> send(
            String threadId,
            boolean isListed,
            JsonFormat.Variant variant,
            BiFunction<StoredConversation, Capacity.Place, Frames.Slice> slicing)
            throws IOException, InterruptedException {
        return withRoom((history, place) -> {
            Function<StoredConversation, Sent> writing = conversation -> {
                place.holdIndex(conversation.indexBytes());
                return write(slicing.apply(conversation, place), variant, conversation);
            };
            return isListed ? history.glance(threadId, writing) : history.read(threadId, writing);
        });
    }

    <T> T withRoom(IOBiFunction<ScopedHistory, Capacity.Place, T> work) throws IOException, InterruptedException {
        while (socket.isOpen()) {
            try (Capacity.Place place = capacity.enter(FrameStream.SLOW)) {
                return work.apply(login.history(), place);
            } catch (Capacity.Full full) {
                Thread.sleep(RETRY.toMillis());
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }
        throw new FrameStream.Gone(new IOException("the socket closed while it waited for room"));
    }

    private Sent write(Frames.Slice slice, JsonFormat.Variant variant, StoredConversation conversation) {
        var out = new FrameStream(socket);
        try {
            JsonObjects.write(out, variant, (format, json) -> slice.frame().write(format.within(conversation), json));
            return new Sent(out.finish(), slice.older(), slice.remaining());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (WrongInput e) {
            // The client would be told of a bad request, but no frame can follow half of one.
            throw new IllegalStateException(e);
        }
    }
}
