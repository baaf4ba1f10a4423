package dev.turnlog.transcript.claude;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.history.Description;
import dev.turnlog.history.HistoryBuilder;
import dev.turnlog.history.LineOrigin;
import dev.turnlog.history.Origin;
import dev.turnlog.history.TurnEnd;
import dev.turnlog.model.Config;
import dev.turnlog.model.NoteKind;
import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Message;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.LineReader;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Applies a transcript's lines, in file order, to the builder. A line's parent matters only for rewinds. */
final class ClaudeReader implements LineReader {
    private static final String DIRECTIVE = "Your directive: ";
    private static final Set<String> LAST_WORDS = Set.of("end_turn", "stop_sequence", "refusal");

    private final ClaudeState state;
    private final HistoryBuilder history;
    private final Titles titles;
    private final Responses responses;
    private final ToolUses tools;
    private final String session;
    private final boolean isSubAgent;

    /** The thread that the shipper has found to be a sub-agent's parent, or a fork's origin. */
    private final @Nullable String settledParent;

    ClaudeReader(ClaudeState state, HistoryBuilder history, Generation file) {
        this.state = state;
        this.history = history;
        this.titles = new Titles(state, history);
        this.responses = new Responses(state, history);
        this.tools = new ToolUses(history);
        this.session = history.threadId.split(":", 2)[0];
        this.isSubAgent = !session.equals(history.threadId);
        this.settledParent = file.ancestry().namedParent().orElse(null);
    }

    @Override
    public Line parse(JsonParser object) throws IOException {
        ClaudeLine line = ClaudeLine.read(object);
        return new Line() {
            @Override
            public @Nullable String unknownType() {
                return line.isKnown() ? null : line.type();
            }

            @Override
            public boolean isSkipped() {
                return line.isSkipped();
            }

            @Override
            public void apply(LineOrigin origin) {
                if (!history.rewinds.wasRead(line.id())) {
                    take(line, origin == LineOrigin.COPIED);
                    Optional.ofNullable(line.id()).ifPresent(id -> {
                        history.rewinds.read(id, line.parentId());
                        titles.lineRead(id);
                    });
                }
            }
        };
    }

    private void take(ClaudeLine line, boolean isShared) {
        if (line.is("custom-title") || line.is("ai-title") || line.is("summary")) {
            titles.take(line);
            return;
        }
        if (state.inContext && line.is("user")) {
            takeDirective(line);
            return;
        }
        state.inContext |= line.is("fork-context-ref");
        if (state.inContext || line.isSkipped() || !line.isKnown()) {
            return;
        }
        Said said = Said.in(line);
        boolean isSidechain = !isSubAgent && line.has("isSidechain");
        moveTo(line, isSidechain ? null : said, isShared);
        if (isSidechain) {
            noteSidechain(line);
            return;
        }
        describe(line, said);
        if (said != null) {
            input(line, said);
        } else if (line.is("assistant")) {
            output(line);
        } else if (line.is("system/turn_duration")) {
            endByDuration(line.fields().path("durationMs"));
        } else {
            history.timeline.note(
                    NoteKind.INJECTED, line.fields().path("content").asText(""), List.of());
        }
    }

    /** The first line from the user that follows a parent's context has the sub-agent's task. */
    private void takeDirective(ClaudeLine line) {
        state.inContext = false;
        String text = line.content().text(Message.JOINT);
        var task = new Said.Prompt(
                text.contains(DIRECTIVE) ? text.substring(text.indexOf(DIRECTIVE) + DIRECTIVE.length()) : text);
        history.at(line.timestamp(), LineOrigin.OWN);
        describe(line, task);
        input(line, task);
    }

    /** Decides whose line it is. The shared lines are those that the shipper has found in another file too. */
    private void moveTo(ClaudeLine line, @Nullable Said said, boolean isShared) {
        boolean isPrompt = said instanceof Said.Prompt && !line.isQueued();
        String origin = isSubAgent
                ? null
                : isShared && settledParent != null ? settledParent : line.copiedFrom(session, isPrompt);
        if (isPrompt || said instanceof Said.Notification) {
            state.inCopiedTurn = isPrompt && origin != null && !session.equals(line.word("sessionId"));
        }
        history.at(line.timestamp(), origin != null || state.inCopiedTurn ? LineOrigin.INHERITED : LineOrigin.OWN);
        if (origin != null) {
            history.state.description.forked(origin);
            history.inheritAll();
        }
    }

    private void describe(ClaudeLine line, @Nullable Said said) {
        Description thread = history.state.description;
        String mode = line.word("permissionMode");
        thread.created(line.timestamp(), line.word("version"), null);
        thread.configure(new Config(
                null,
                Json.path(line.fields(), "cwd"),
                mode,
                null,
                mode == null ? null : mode.equals("plan") ? "plan" : "default"));
        thread.relate(null, isSubAgent ? requireNonNullElse(settledParent, session) : null, null);
        ThreadKind kind = new Said.Prompt("Warmup").equals(said) ? ThreadKind.INTERNAL : ThreadKind.SUBAGENT;
        history.identify(new Origin(
                isSubAgent ? kind : ThreadKind.USER, line.word("entrypoint"), null, line.word("gitBranch"), null));
    }

    /** Early versions write a sub-agent's lines to its session's file. */
    private void noteSidechain(ClaudeLine line) {
        String text = line.content()
                .blocks()
                .map(block -> block.has("tool_use_id")
                        ? ToolUses.outputOf(block)
                        : block.has("input")
                                ? block.path("name").asText() + " " + Json.text(block.path("input"))
                                : block.path("text")
                                        .asText(block.path("thinking").asText("")))
                .collect(Collectors.joining("\n"));
        history.timeline.note(NoteKind.INJECTED, text, line.content().pictures());
        responses.count(line);
    }

    private void begin(ClaudeLine line) {
        history.turns.begin(line.id(), true, null);
    }

    /** Lets the newest turn go on, unless it has ended for good. Returns whether it does. */
    private boolean resume() {
        if (history.state.hasOpenTurn()) {
            history.turns.resume();
        }
        return history.state.hasOpenTurn();
    }

    private void input(ClaudeLine line, Said said) {
        if (said instanceof Said.Prompt prompt) {
            prompt(line, prompt.text());
        } else if (said instanceof Said.Aside aside) {
            if (Said.beginsTurn(line)) {
                begin(line);
            }
            history.timeline.note(aside.kind(), aside.text(), line.content().pictures());
        } else if (said instanceof Said.Notification notification) {
            notified(line, notification.text());
        } else if (said instanceof Said.Abort) {
            if (resume()) {
                history.turns.end(new TurnEnd(ThreadStatus.INTERRUPTED, null, null, null, null, null));
            }
        } else {
            line.content().blocks("tool_result").forEach(result -> tools.result(result, line));
            String besides = line.content().text(Message.JOINT);
            if (!besides.isEmpty()) {
                input(
                        line,
                        besides.startsWith(Said.ABORT) ? new Said.Abort() : new Said.Aside(NoteKind.INJECTED, besides));
            }
        }
    }

    private void prompt(ClaudeLine line, String text) {
        if (!line.isQueued()
                && line.parentId() == null
                && line.fields().path("turnPosition").path("turnIndex").asInt() == 1) {
            history.rewinds.undoAll();
        } else if (!line.isQueued()) {
            history.rewinds.branchFrom(line.parentId());
        }
        if (!line.isQueued() || !resume()) {
            begin(line);
        }
        history.inputs.prompt(
                line.id(),
                text,
                history.timeline.images(line.content().pictures(), null),
                () -> ClaudeDisplay.withoutIdeContext(text));
    }

    private void notified(ClaudeLine line, String text) {
        if (!history.state.isRunning()) {
            begin(line);
        }
        tools.notified(text);
        String result = Said.inTag(text, "result");
        String sender = session + ":" + Said.inTag(text, "task-id");
        if (result == null) {
            history.timeline.note(NoteKind.INJECTED, text, List.of());
        } else {
            history.inputs.reply(
                    line.id() != null ? line.id() : Hashes.uuid(text),
                    Limits.isThreadId(sender) && text.contains("<task-id>") ? sender : null,
                    null,
                    result);
        }
    }

    /** Whether an assistant's line has something that the model wrote. */
    static boolean isOutput(ClaudeLine line) {
        return !line.has("isApiErrorMessage")
                && !(isSynthetic(line) && line.content().text("").equals("No response requested."));
    }

    private static boolean isSynthetic(ClaudeLine line) {
        return Responses.SYNTHETIC.equals(line.message().path("model").asText());
    }

    private void output(ClaudeLine line) {
        history.rewinds.goOnFrom(line.parentId());
        if (line.has("isApiErrorMessage")) {
            String error = line.content().text(Message.JOINT);
            if (resume()) {
                history.turns.end(new TurnEnd(ThreadStatus.ERRORED, null, error, line.word("error"), null, null));
            } else {
                history.timeline.note(NoteKind.INJECTED, error, List.of());
            }
        } else if (isOutput(line)) {
            if (!resume()) {
                begin(line);
            }
            if (!isSynthetic(line)) {
                history.state.description.configure(
                        new Config(Json.name(line.message(), "model"), null, null, null, null));
                history.tune(line.word("effort"), null);
            }
            String lastText = addBlocks(line);
            responses.count(line);
            String stop = line.message().path("stop_reason").asText("");
            if (lastText != null && !stop.equals("tool_use")) {
                history.turns.rest(lastText, !isSynthetic(line) && LAST_WORDS.contains(stop));
            }
        }
    }

    /** Returns the last block, if that is a text. */
    private @Nullable String addBlocks(ClaudeLine line) {
        String lastText = null;
        for (JsonNode block : line.content().blocks().toList()) {
            String type = block.path("type").asText();
            String text =
                    block.path(type.equals("thinking") ? "thinking" : "text").asText("");
            lastText = type.equals("text") && !text.isEmpty() ? text : null;
            if (lastText != null) {
                history.answers.text(text, false);
            } else if (!text.isEmpty()) {
                history.answers.reasoning(text);
            } else if (type.endsWith("tool_use")) {
                tools.begin(block);
            } else if (type.endsWith("tool_result")) {
                tools.result(block, line);
            }
        }
        return lastText;
    }

    /** A turn that has failed or was interrupted stays so, and only gets its duration. */
    private void endByDuration(JsonNode millis) {
        if (history.state.hasOpenTurn()) {
            history.turns.rest(null, true);
        }
        if (history.turns.newest() != null) {
            history.turns.end(
                    new TurnEnd(null, null, null, null, millis.isNumber() ? Math.max(0, millis.asLong()) : null, null));
        }
    }
}
