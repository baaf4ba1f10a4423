package dev.turnlog.ingest.files;

import static java.util.Objects.requireNonNull;

import dev.turnlog.support.Labels;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A path that may have glob patterns in its steps. A step may also have {@code {name}}, which matches any text and makes that a label. */
public record PathPattern(String text) {
    private static final Pattern GLOB = Pattern.compile("[*?\\[{]");
    private static final Pattern LABEL = Pattern.compile("\\{(" + Labels.NAME + ")}");
    private static final Pattern PIECE = Pattern.compile(LABEL + "|.", Pattern.DOTALL);

    public record Match(Path path, Map<String, String> labels) {}

    /** A name that exists stands for itself, whatever is in it. */
    public boolean isLiteral() {
        return !GLOB.matcher(text).find() || Files.exists(Path.of(text));
    }

    public Path absolute() {
        return Path.of(text).toAbsolutePath().normalize();
    }

    /** The paths that it stands for, in order. Where a step is literal, they need not exist. */
    public List<Match> matches(BiConsumer<Path, IOException> unreadable) {
        List<Match> matches = List.of(new Match(requireNonNull(absolute().getRoot()), Map.of()));
        for (Path step : absolute()) {
            matches = matches.stream()
                    .flatMap(parent -> children(parent, step.toString(), unreadable))
                    .toList();
        }
        return matches;
    }

    private static Stream<Match> children(Match parent, String step, BiConsumer<Path, IOException> unreadable) {
        if (!GLOB.matcher(step).find() || Files.exists(parent.path.resolve(step))) {
            return Stream.of(new Match(parent.path.resolve(step), parent.labels));
        }
        var children = new TreeSet<Path>();
        try (DirectoryStream<Path> entries =
                Files.newDirectoryStream(parent.path, LABEL.matcher(step).replaceAll("?*"))) {
            entries.forEach(children::add);
        } catch (AccessDeniedException denied) {
            unreadable.accept(parent.path, denied);
        } catch (IOException notAFolder) {
            // It has no children.
        }
        return children.stream()
                .map(child -> new Match(child, labelled(parent.labels, step, String.valueOf(child.getFileName()))));
    }

    private static Map<String, String> labelled(Map<String, String> before, String step, String fileName) {
        List<String> names =
                LABEL.matcher(step).results().map(label -> label.group(1)).toList();
        if (names.isEmpty()) {
            return before;
        }
        Matcher values = Pattern.compile(
                        PIECE.matcher(step)
                                .results()
                                .map(piece -> regexOf(piece, step))
                                .collect(Collectors.joining()),
                        Pattern.DOTALL)
                .matcher(fileName);
        var labels = new TreeMap<>(before);
        for (int i = 0; values.matches() && i < names.size(); i++) {
            labels.put(names.get(i), values.group(i + 1));
        }
        return labels;
    }

    private static String regexOf(MatchResult piece, String step) {
        return piece.group(1) != null
                ? "(.+)"
                : switch (piece.group()) {
                    case "*" -> ".*?";
                    case "?" -> ".";
                    case "[", "{" ->
                        throw new PatternSyntaxException("beside a label, a step can have only * and ?", step, -1);
                    default -> Pattern.quote(piece.group());
                };
    }
}
