package dev.turnlog.transcript;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A piece of a call's input or output as it is shown. Its text has none of the codes that set a terminal's colours, cursor or title. */
public record Block(Kind kind, String text, List<Step> steps) {
    private static final Pattern TERMINAL_CODES =
            Pattern.compile("\\e(?:\\[[0-?]*+[ -/]*+[@-~]|\\][^\\a\\e\\n]*+(?:\\a|\\e\\\\)|\\([A-Z0-9])");
    private static final Pattern DIFF =
            Pattern.compile("(?md)^(?:\\*\\*\\* Begin Patch|diff --git |--- .*\\n\\+\\+\\+ )");

    public enum Kind {
        TEXT,
        COMMAND,
        PATCH,
        /** A checklist. */
        PLAN,
        /** A line of small print, such as a call's options. */
        FACTS
    }

    /** An item of a checklist. Its status is {@code pending}, {@code in_progress} or {@code completed}. */
    public record Step(String step, String status) {}

    public static Block of(Kind kind, String text) {
        return new Block(kind, withoutCodes(text), List.of());
    }

    /** What a command has printed, which may be a diff. */
    public static Block printed(String text) {
        return of(DIFF.matcher(text).find() ? Kind.PATCH : Kind.TEXT, text);
    }

    public static List<Block> plan(List<Step> steps) {
        return steps.isEmpty()
                ? List.of()
                : List.of(
                        new Block(Kind.PLAN, steps.stream().map(Step::step).collect(Collectors.joining("\n")), steps));
    }

    /** The blocks, and after them an object's fields on one line, if it has any. */
    public static List<Block> withFacts(List<Block> blocks, JsonNode fields) {
        String text = fields.propertyStream()
                .map(field -> field.getKey() + ": " + JsonOutline.of(field.getValue()))
                .collect(Collectors.joining(" · "));
        return text.isEmpty()
                ? blocks
                : Stream.concat(blocks.stream(), Stream.of(of(Kind.FACTS, text)))
                        .toList();
    }

    public static String textOf(List<Block> blocks) {
        return blocks.size() == 1
                ? blocks.get(0).text
                : blocks.stream().map(Block::text).collect(Collectors.joining("\n"));
    }

    public static String withoutCodes(String text) {
        return text.indexOf('\u001b') < 0 ? text : TERMINAL_CODES.matcher(text).replaceAll("");
    }
}
