package dev.turnlog.transcript.claude;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.Block;
import dev.turnlog.transcript.Display;
import dev.turnlog.transcript.JsonOutline;
import dev.turnlog.transcript.ccweb.SavedCall;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How Claude Code's calls and prompts are shown. */
final class ClaudeDisplay implements Display {
    private static final Set<String> AGENT_TOOLS = Set.of("Agent", "Task", "SendMessage");
    private static final Set<String> OTHER_TOOLS = Set.of("TodoWrite", "Read", "Grep", "Glob");

    @Override
    public boolean claims(String tool) {
        return Stream.of(ToolUses.SHELLS, ToolUses.EDITORS, AGENT_TOOLS, OTHER_TOOLS)
                .anyMatch(tools -> tools.contains(tool));
    }

    @Override
    public List<Block> input(String tool, String input) {
        if (!(SavedCall.withoutMeta(JsonOutline.parse(input)) instanceof ObjectNode fields)) {
            return List.of(Block.of(Block.Kind.TEXT, input));
        }
        if (ToolUses.SHELLS.contains(tool) && fields.path("command").isTextual()) {
            Block command =
                    Block.of(Block.Kind.COMMAND, fields.remove("command").asText());
            return Block.withFacts(List.of(command), fields);
        } else if (ToolUses.EDITORS.contains(tool) && !ToolUses.pathIn(fields).isEmpty()) {
            Block patch = Block.of(Block.Kind.PATCH, diff(tool, fields));
            fields.remove(List.of(
                    "file_path", "notebook_path", "edits", "old_string", "new_string", "new_source", "content"));
            return Block.withFacts(List.of(patch), fields);
        }
        List<Block> plan = Block.plan(fields.path("todos")
                .valueStream()
                .map(todo -> new Block.Step(
                        todo.path("content").asText(), todo.path("status").asText("pending")))
                .toList());
        return plan.isEmpty() ? List.of(Block.of(Block.Kind.TEXT, JsonOutline.of(fields))) : plan;
    }

    private static String diff(String tool, JsonNode input) {
        var diff = new StringJoiner("\n")
                .add("*** " + (tool.equals("Write") ? "Add" : "Update") + " File: " + ToolUses.pathIn(input));
        for (JsonNode edit : input.has("edits") ? input.path("edits") : List.of(input)) {
            if (!tool.equals("Write")) {
                diff.add("@@");
            }
            edit.path("old_string").asText("").lines().forEach(line -> diff.add("-" + line));
            Stream.of("new_string", "new_source", "content")
                    .flatMap(field -> edit.path(field).asText("").lines())
                    .forEach(line -> diff.add("+" + line));
        }
        return diff.toString();
    }

    @Override
    public @Nullable String command(String tool, String input) {
        return ToolUses.SHELLS.contains(tool)
                ? Json.objectIn(input).path("command").textValue()
                : null;
    }

    @Override
    public List<Block> output(String tool, String output) {
        return List.of(Block.printed(output));
    }

    @Override
    public boolean concernsAgent(String tool) {
        return AGENT_TOOLS.contains(tool);
    }

    @Override
    public String requestIn(String prompt) {
        return withoutIdeContext(prompt);
    }

    static String withoutIdeContext(String prompt) {
        var request = new StringBuilder();
        int from = 0;
        for (int start = prompt.indexOf("<ide_");
                start >= 0;
                start = prompt.indexOf("<ide_", Math.max(from, start + 1))) {
            String tag = prompt.startsWith("<ide_selection>", start) ? "ide_selection>" : "ide_opened_file>";
            if (prompt.startsWith(tag, start + 1)) {
                int end = prompt.indexOf("</" + tag, start);
                if (end < 0) {
                    break;
                }
                request.append(prompt, from, start);
                from = end + tag.length() + 2;
            }
        }
        return request.append(prompt, from, prompt.length()).toString().strip();
    }
}
