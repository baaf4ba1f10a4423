package dev.turnlog.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.View;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.Json;
import dev.turnlog.support.WrongInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Optional;
import org.eclipse.jetty.websocket.api.Callback;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Serves one socket on a thread of its own, so that a slow client holds nobody up. */
final class SocketClient implements Runnable {
    private static final Duration TICK = Duration.ofSeconds(10);
    private static final int MAX_CHUNK = 200;
    private static final int PUSH_BYTES_PER_MILLI = 2000;

    final Mailbox mailbox = new Mailbox();
    private final org.eclipse.jetty.websocket.api.Session socket;
    final SocketLogin login;
    private final FrameSender sender;
    private final CcWebPage page;
    private final ChangeFeeds feeds;
    private final Deadline tokenDue = Deadline.after(TICK);

    private @Nullable Frames frames;
    private int chunksWanted;

    SocketClient(
            org.eclipse.jetty.websocket.api.Session socket, SocketLogin login, ChangeFeeds feeds, Capacity capacity) {
        this.sender = new FrameSender(socket, login, capacity);
        this.page = new CcWebPage(sender, mailbox);
        this.socket = socket;
        this.login = login;
        this.feeds = feeds;
    }

    @Override
    public void run() {
        try {
            serve();
        } catch (FrameStream.Gone | InterruptedException | AuditLog.Unwritten | IssuerKeys.Unreachable gone) {
            socket.disconnect();
        } catch (IOException | RuntimeException | Error e) {
            LoggerFactory.getLogger(SocketClient.class).error("a socket failed", e);
            socket.disconnect();
        } finally {
            feeds.leave(mailbox);
        }
    }

    private void serve() throws IOException, InterruptedException {
        try {
            for (Mailbox.Mail mail = mailbox.take(TICK); mail != null; mail = mailbox.take(page.patience(TICK))) {
                handle(mail);
            }
        } catch (SocketLogin.Refused refused) {
            sender.send(authResult(false));
            mailbox.close();
            socket.close(1008, "wrong token", Callback.NOOP);
        }
    }

    private void handle(Mailbox.Mail mail) throws IOException, InterruptedException {
        if (mail.isEmpty()) {
            socket.sendPing(ByteBuffer.allocate(0), Callback.NOOP);
        }
        if (!login.isAwaited()) {
            awaitReady();
            // Changes that were gathered for another scope may name threads that are outside this one.
            if (!changeScope()) {
                push(mail);
            }
        }
        for (JsonNode request : mail.requests) {
            answer(request);
            page.listIfDue(frames);
        }
        page.listIfDue(frames);
        if (login.isAwaited() && tokenDue.hasPassed()) {
            socket.close(1008, "no token", Callback.NOOP);
        }
    }

    /** Takes up the scope that the token has now, and returns whether that is a new one. */
    private boolean changeScope() throws IOException {
        ScopedHistory history = login.history();
        if (!login.takeScopeChange()) {
            return false;
        }

        feeds.join(mailbox, history);
        mailbox.startOver();
        return true;
    }

    private static ObjectNode authResult(boolean success) {
        return Json.object().put("type", "auth_result").put("success", success);
    }

    private void answer(JsonNode request) throws IOException, InterruptedException {
        String type = request.path("type").asText();
        String token = request.path(request.has("token") ? "token" : "password").textValue();
        if (type.equals("auth")) {
            login.show(token);
        }
        // This also refuses a request that comes before any token.
        changeScope();
        if (type.equals("auth")) {
            // cc-web's page signs in again with this. It is only what the client has sent, and never a proxy's token.
            sender.send(authResult(true).put("token", token));
            return;
        }
        try {
            switch (type) {
                case "load_session" -> subscribe("session_info", request);
                case "resume_session" -> subscribe("resume_session_result", request);
                case "load_session_history_chunk" -> older(request);
                case "load_window" -> window(request);
                case "watch_threads" -> {
                    mailbox.watchThreads();
                    sender.send(Json.object().put("type", "threads_changed"));
                }
                case "detach_view" -> {
                    frames = null;
                    mailbox.subscribe(null);
                }
                default -> {
                    if (!page.answer(type)) {
                        throw new WrongInput("a frame is a JSON object of a known type");
                    }
                }
            }
        } catch (WrongInput e) {
            sender.send(Json.object()
                    .put("type", "error")
                    .put("code", "bad_request")
                    .put("message", e.getMessage()));
        }
    }

    private void subscribe(String type, JsonNode request) throws IOException, InterruptedException {
        awaitReady();
        String sessionId = request.path("sessionId").asText();
        View view = request.path("view").asText().equals("native") ? View.NATIVE : View.CANONICAL;
        frames = new Frames(
                sessionId,
                threadOf(sessionId),
                view,
                request.path("notes").asBoolean(),
                request.path("html").asBoolean()
                        ? SocketMessages.Form.HTML
                        : page.isThere() ? SocketMessages.Form.FOR_CC_WEB : SocketMessages.Form.PLAIN);
        chunksWanted = Frames.chunksFor(
                Math.max(Frames.FIRST_PAGE, request.path("limit").asInt(Integer.MAX_VALUE)) - Frames.FIRST_PAGE);
        load(type, frames, Frames.FIRST_PAGE, request.path("requestId"));
    }

    private void awaitReady() throws InterruptedException {
        while (!login.isHistoryReady() && socket.isOpen()) {
            Thread.sleep(50);
        }
    }

    private String threadOf(String sessionId) throws IOException {
        return login.history().threadOf(sessionId).orElse(sessionId);
    }

    /** Returns how many bytes it has sent. */
    private long load(String type, Frames of, int firstPage, JsonNode requestId)
            throws IOException, InterruptedException {
        mailbox.subscribe(of);
        Optional<FrameSender.Sent> sent = sender.send(
                of.threadId,
                of.variant(),
                (conversation, place) -> of.first(type, conversation, place, firstPage, chunksWanted, requestId));
        long bytes = 0;
        while (sent.isPresent()) {
            FrameSender.Sent last = sent.get();
            bytes += last.bytes();
            if (last.remaining() == 0) {
                return bytes;
            }
            sent = sender.send(
                    of.threadId,
                    of.variant(),
                    (conversation, place) ->
                            of.chunk(conversation, place, last.older(), Frames.CHUNK, last.remaining() - 1, requestId));
        }
        sender.send(Json.object()
                .put("type", "error")
                .put("code", "not_found")
                .put("sessionId", of.sessionId)
                .put("message", "no such session or thread"));
        return bytes;
    }

    private Frames subscription(JsonNode request) {
        Frames of = frames;
        if (of == null || !of.sessionId.equals(request.path("sessionId").asText())) {
            throw new WrongInput("load the session first");
        }
        return of;
    }

    private void window(JsonNode request) throws IOException, InterruptedException {
        Frames of = subscription(request);
        sender.send(of.threadId, of.variant(), (conversation, place) -> of.window(conversation, place, request));
    }

    private void older(JsonNode request) throws IOException, InterruptedException {
        Frames of = subscription(request);
        int size = Math.max(1, Math.min(MAX_CHUNK, request.path("size").asInt(Frames.CHUNK)));
        Optional<FrameSender.Sent> sent = sender.send(of.threadId, of.variant(), (conversation, place) -> {
            String cursor = request.path("before").textValue();
            // cc-web-enhance asks by the index of the oldest message that it holds.
            int oldest = Math.max(0, request.path("historyCursor").asInt(Integer.MAX_VALUE));
            return of.chunk(
                    conversation,
                    place,
                    cursor != null || oldest >= conversation.count(of.view)
                            ? cursor
                            : conversation.cursorAt(of.view, oldest),
                    size,
                    0,
                    request.path("requestId"));
        });
        if (sent.isPresent()) {
            chunksWanted = (int) Math.min(Integer.MAX_VALUE, (long) chunksWanted + Frames.chunksFor(size));
        }
    }

    private void push(Mailbox.Mail mail) throws IOException, InterruptedException {
        Frames of = frames;
        String claimant = of != null && mail.claimed ? threadOf(of.sessionId) : null;
        if (of != null && claimant != null && !claimant.equals(of.threadId)) {
            of = of.movedTo(claimant);
            frames = of;
            mail.reload = true;
        }
        if (of != null && of.form == SocketMessages.Form.FOR_CC_WEB && (mail.reload || mail.updated)) {
            // That page knows no frame for a change, but draws a session afresh.
            pauseAfter(load("session_info", of, Frames.FIRST_PAGE_UNASKED, MissingNode.getInstance()));
        } else if (of != null && mail.reload) {
            load("resume_session_result", of, Frames.FIRST_PAGE, MissingNode.getInstance());
        } else if (of != null && mail.updated) {
            pushUpdate(of, mail);
        }
        if (page.isThere() && (mail.reloadThreads || !mail.threads.isEmpty())) {
            page.threadsChanged();
            return;
        }
        if (mail.reloadThreads) {
            sender.send(Json.object().put("type", "threads_changed"));
            return;
        }

        for (String threadId : mail.threads) {
            if (sender.sendListed(threadId).isEmpty()) {
                sender.send(Json.object().put("type", "thread_removed").put("threadId", threadId));
            }
        }
    }

    private void pushUpdate(Frames of, Mailbox.Mail mail) throws IOException, InterruptedException {
        Optional<FrameSender.Sent> sent =
                sender.send(of.threadId, of.variant(), (conversation, place) -> of.update(conversation, place, mail));
        if (sent.isPresent()) {
            pauseAfter(sent.get().bytes());
        }
    }

    /** A message is pushed whole, so a long turn's lines are gathered for longer. */
    private static void pauseAfter(long bytes) throws InterruptedException {
        Thread.sleep(Math.min(TICK.toMillis(), bytes / PUSH_BYTES_PER_MILLI));
    }
}
