package dev.turnlog.transcript.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.HistoryNote;
import dev.turnlog.model.NoteKind;
import dev.turnlog.transcript.Block;
import dev.turnlog.transcript.Display;
import dev.turnlog.transcript.JsonOutline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How Codex's calls and notes are shown. */
final class CodexDisplay implements Display {
    private static final Pattern HEADER = Pattern.compile(
            "(?d)((?:(?:Chunk ID|Wall time|Process|Exit code|Original token count|Total output lines|Script)\\b.*+\\n){1,20})Output:\\n++");
    private static final Pattern AGENT_TOOL = Pattern.compile(".*agent.*|send_input|send_message|followup_task|wait");
    private static final Pattern SPEECH = Pattern.compile("(user|assistant): ");
    private static final Pattern MAIL =
            Pattern.compile("Message Type: (\\w+)\n(?:Task name: .*\n)?Sender: (.{1,200})\nPayload:\n?");

    @Override
    public List<Block> input(String tool, String input) {
        return InputBlocks.of(tool, input);
    }

    @Override
    public List<Block> output(String tool, String output) {
        Matcher header = HEADER.matcher(output);
        boolean hasHeader = header.lookingAt();
        String body = hasHeader ? output.substring(header.end()) : output;
        boolean isCommand =
                CallInput.SHELL_TOOLS.contains(tool) || tool.equals("write_stdin") || tool.equals("CommandExecution");
        // JSON that a command has printed stays as it is.
        var blocks = new ArrayList<>(
                isCommand && (hasHeader || !OutputHeader.isJson(body))
                        ? List.of(Block.printed(body))
                        : unwrapped(body));
        if (hasHeader) {
            blocks.add(Block.of(Block.Kind.FACTS, header.group(1).strip().replace("\n", " · ")));
        }
        return blocks;
    }

    private static List<Block> unwrapped(String body) {
        JsonNode whole = JsonOutline.parse(body);
        if (!whole.isMissingNode()) {
            return unwrapped(whole);
        }
        // A script prints each of its results on a line.
        return List.of(Block.printed(
                !body.contains("\\n")
                        ? body
                        : Arrays.stream(body.split("\n", -1))
                                .map(line -> {
                                    JsonNode result =
                                            line.contains("\\n") ? JsonOutline.parse(line) : MissingNode.getInstance();
                                    return result.isMissingNode() ? line : Block.textOf(unwrapped(result));
                                })
                                .collect(Collectors.joining("\n"))));
    }

    private static List<Block> unwrapped(JsonNode value) {
        if (value instanceof ObjectNode fields && fields.path("output").isTextual()) {
            Block printed = Block.printed(fields.remove("output").asText());
            ObjectNode facts =
                    fields.remove("metadata") instanceof ObjectNode metadata ? metadata.setAll(fields) : fields;
            return Block.withFacts(List.of(printed), facts);
        }
        JsonNode content = value.isArray() ? value : value.path("content");
        boolean isText = content.isArray()
                && !content.isEmpty()
                && content.valueStream().allMatch(item -> item.path("text").isTextual());
        return List.of(Block.printed(
                isText
                        ? content.valueStream()
                                .map(item -> item.path("text").asText())
                                .collect(Collectors.joining("\n"))
                        : JsonOutline.of(value)));
    }

    @Override
    public boolean concernsAgent(String tool) {
        return AGENT_TOOL.matcher(tool).matches();
    }

    @Override
    public String asMarkdown(String text) {
        return CodexMarkup.asMarkdown(text);
    }

    @Override
    public String requestIn(String prompt) {
        return Wrappers.requestIn(prompt);
    }

    @Override
    public Optional<Opening> openingIn(HistoryNote note) {
        return Optional.ofNullable(
                note.kind() == NoteKind.AGENT_MAIL
                        ? inMail(note.text())
                        : note.kind() == NoteKind.INJECTED ? inInjected(note.text()) : null);
    }

    private static Opening inMail(String text) {
        Matcher mail = MAIL.matcher(text);
        return mail.lookingAt()
                ? new Opening(
                        (mail.group(1).equals("NEW_TASK") ? "task from " : "message from ") + mail.group(2),
                        text.substring(mail.end()))
                : new Opening("message from another agent", text);
    }

    private static @Nullable Opening inInjected(String text) {
        Matcher speech = SPEECH.matcher(text);
        if (speech.lookingAt()) {
            return new Opening(speech.group(1) + ", spoken", text.substring(speech.end()));
        } else if (Wrappers.isGoalContext(text)) {
            return new Opening("goal", Wrappers.ofGoalContext(text));
        }
        return Wrappers.isScheduled(text) ? new Opening("scheduled task", Wrappers.ofSchedule(text)) : null;
    }

    @Override
    public @Nullable String command(String tool, String input) {
        return CallInput.of(tool, null, input, null).command();
    }
}
