package dev.turnlog.transcript.codex;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.transcript.Block;
import dev.turnlog.transcript.Block.Kind;
import dev.turnlog.transcript.JsonOutline;
import dev.turnlog.transcript.ccweb.SavedCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** Finds the commands, patches and plans in a tool's input. It goes mostly by shape, since each version and cc-web have other names. */
final class InputBlocks {
    private static final String PATCH = "*** Begin Patch";
    private static final String PATCH_END = "\n*** End Patch";
    private static final Map<String, String> VERBS = Map.of("add", "Add", "delete", "Delete", "update", "Update");

    static List<Block> of(String tool, String text) {
        JsonNode value = SavedCall.withoutMeta(JsonOutline.parse(text));
        boolean isShell = CallInput.SHELL_TOOLS.contains(tool);
        if (value.isMissingNode()) {
            if (CallInput.SCRIPT_TOOLS.contains(tool)) {
                return script(text);
            }
            return isShell || text.startsWith(PATCH) ? command(text) : List.of(Block.of(Kind.TEXT, text));
        }
        if (value.isArray() && isShell) {
            return command(value);
        }
        for (Map.Entry<String, JsonNode> field : value.properties()) {
            List<Block> found = switch (field.getValue().asText().startsWith(PATCH) ? "cmd" : field.getKey()) {
                case "cmd", "command" -> command(field.getValue());
                case "plan" -> plan(field.getValue());
                case "changes" -> changes(field.getValue());
                default -> List.of();
            };
            if (!found.isEmpty()) {
                return Block.withFacts(found, ((ObjectNode) value).without(field.getKey()));
            }
        }
        List<Block> patch = tool.toLowerCase(Locale.ROOT).contains("patch") ? changes(value) : List.of();
        return patch.isEmpty() ? List.of(Block.of(Kind.TEXT, JsonOutline.of(value))) : patch;
    }

    /** It is given as a line, or as a list of words. */
    private static List<Block> command(JsonNode given) {
        String last = given.path(given.size() - 1).asText();
        return command(!given.isArray() ? given.asText("") : last.startsWith(PATCH) ? last : CallInput.line(given));
    }

    private static List<Block> command(String typed) {
        String line = SavedCall.withoutShell(typed);
        int start = line.stripLeading().startsWith(PATCH)
                        || CallInput.PATCH_COMMAND.matcher(line).lookingAt()
                ? line.indexOf(PATCH)
                : -1;
        if (start < 0) {
            return line.isEmpty() ? List.of() : List.of(Block.of(Kind.COMMAND, line));
        }
        int end =
                line.lastIndexOf(PATCH_END) > start ? line.lastIndexOf(PATCH_END) + PATCH_END.length() : line.length();
        Block patch = Block.of(Kind.PATCH, line.substring(start, end));
        String around = line.substring(0, start) + "…" + line.substring(end);
        return around.strip().equals("…") ? List.of(patch) : List.of(patch, Block.of(Kind.FACTS, around));
    }

    private static List<Block> plan(JsonNode items) {
        return Block.plan(items.valueStream()
                .filter(item -> item.path("step").isTextual())
                .map(item -> new Block.Step(
                        item.path("step").asText(), item.path("status").asText("pending")))
                .toList());
    }

    /** Codex gives a patch's changes by path, and cc-web as a list. */
    private static List<Block> changes(JsonNode given) {
        var files = new StringJoiner("\n");
        if (given.isArray()) {
            given.forEach(change -> addChange(change.path("path").asText(), change, files));
        }
        given.forEachEntry((path, change) -> addChange(change.path("path").asText(path), change, files));
        return files.length() == 0 ? List.of() : List.of(Block.of(Kind.PATCH, files.toString()));
    }

    private static void addChange(String path, JsonNode change, StringJoiner files) {
        JsonNode kind = change.path("kind");
        String verb = VERBS.get(change.path("type").asText(kind.path("type").asText(kind.asText())));
        if (verb != null) {
            String whole = change.path("content")
                    .asText("")
                    .lines()
                    .map(line -> (verb.equals("Add") ? "+" : "-") + line)
                    .collect(Collectors.joining("\n"));
            String moved = change.hasNonNull("move_path")
                    ? "*** Move to: " + change.path("move_path").asText() + "\n"
                    : "";
            String diff = change.path("unified_diff").asText(change.path("diff").asText(whole));
            files.add(("*** " + verb + " File: " + path + "\n" + moved + diff).stripTrailing());
        }
    }

    /** In code mode the commands, patches and plans are strings in a script. They come first, and then the script. */
    private static List<Block> script(String source) {
        var script = new ScriptTokens(source);
        var blocks = new ArrayList<Block>();
        ScriptCommands.in(source).stream()
                .map(InputBlocks::command)
                .filter(found -> !found.isEmpty() && found.get(0).kind() == Kind.COMMAND)
                .forEach(blocks::addAll);
        var rest = new StringBuilder();
        int from = 0;
        for (ScriptTokens.Token token : script.tokens) {
            List<Block> found = token.literal() && token.text().contains(PATCH)
                    ? command(token.text().stripLeading())
                    : List.of();
            if (!found.isEmpty() && found.get(0).kind() == Kind.PATCH && token.start() >= from) {
                blocks.addAll(found);
                rest.append(source, from, token.start()).append("\"…the patch above…\"");
                from = token.end();
            }
        }
        Set<Integer> statuses = script.valuesOf("status").boxed().collect(Collectors.toSet());
        blocks.addAll(Block.plan(script.valuesOf("step")
                .filter(index -> script.tokens.get(index).literal() && statuses.contains(index + 4))
                .mapToObj(index -> new Block.Step(
                        script.tokens.get(index).text(),
                        script.tokens.get(index + 4).text()))
                .toList()));
        blocks.add(
                Block.of(Kind.TEXT, rest.append(source, from, source.length()).toString()));
        return blocks;
    }
}
