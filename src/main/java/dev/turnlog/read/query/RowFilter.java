package dev.turnlog.read.query;

import static java.util.Objects.requireNonNull;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.turnlog.model.CallRow;
import dev.turnlog.model.CallStatus;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.TurnRow;
import dev.turnlog.records.Excerpt;
import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.Json;
import dev.turnlog.support.WrongInput;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Which turns or calls to list. A null part lets all through. A turn passes what is asked of calls if one of its calls does.
 *
 * @param status a turn's or a call's, as its table writes it
 * @param tool a call's name, namespace or kind
 * @param file a path that a patch names, or an end of it
 * @param command a pattern that is found in a call's whole command
 * @param commit a hash of a commit that a call made, which may be shorter or longer than git printed it
 * @param inherited whether to list a fork's copies of its parent's rows too
 * @param byEnd whether the order and the window go by a turn's end, and not by its start
 */
public record RowFilter(
        @Nullable String threadId,
        @Nullable String status,
        @Nullable String tool,
        @Nullable String file,
        @Nullable Pattern command,
        @Nullable String commit,
        TimeWindow window,
        boolean inherited,
        boolean byEnd) {
    /** Git takes no shorter hash. The index goes by so many digits. */
    private static final int SHORTEST_HASH = 4;

    private static final int PATTERN_CHARS = 1000;

    /** Matching takes time in proportion to the text times this, which counted repeats could make huge. */
    private static final int PATTERN_STEPS = 5000;

    private static final Pattern COUNT = Pattern.compile("(\\)?)\\{(?:\\d+,)?(\\d+),?\\}");

    public RowFilter {
        file = file == null ? null : withSlashes(file).replaceFirst("^\\./", "");
    }

    public static RowFilter of(Table<?> table, Arguments given) {
        Enum<?> status = table == Table.TURNS
                ? given.choice("status", MessageStatus.class)
                : given.choice("status", CallStatus.class);
        return new RowFilter(
                given.text("thread"),
                status == null ? null : Json.word(status),
                given.text("tool"),
                given.text("file"),
                given.parsed("command", RowFilter::pattern),
                given.parsed("commit", RowFilter::hash),
                given.window(),
                given.flag("inherited"),
                table == Table.TURNS && "end".equals(given.oneOf("by", List.of("start", "end"))));
    }

    /** As in grep, an anchor holds at each line. */
    private static Pattern pattern(String regex) {
        try {
            Pattern pattern = regex.length() > PATTERN_CHARS || repeatsOf(regex) > PATTERN_STEPS
                    ? null
                    : Pattern.compile(regex, Pattern.MULTILINE);
            if (pattern == null) {
                throw new WrongInput("a pattern has at most " + PATTERN_CHARS
                        + " characters, and its counted repeats multiply to at most " + PATTERN_STEPS);
            }
            return pattern;
        } catch (PatternSyntaxException e) {
            throw new WrongInput("it is no regular expression of RE2: " + e.getDescription(), e);
        }
    }

    /** An upper bound on how often compiling copies a part. Only a group can hold further repeats. */
    private static double repeatsOf(String regex) {
        double ofGroups = 1;
        double ofOne = 1;
        for (Matcher count = COUNT.matcher(regex); count.find(); ) {
            double times = Math.max(1, Double.parseDouble(count.group(2)));
            ofGroups *= count.group(1).isEmpty() ? 1 : times;
            ofOne = Math.max(ofOne, count.group(1).isEmpty() ? times : 1);
        }
        return ofGroups * ofOne;
    }

    private static String hash(String given) {
        if (!given.matches("\\p{XDigit}{" + SHORTEST_HASH + ",64}")) {
            throw new WrongInput("a hash has " + SHORTEST_HASH + " to 64 hexadecimal digits");
        }
        return given.toLowerCase(Locale.ROOT);
    }

    private static String withSlashes(String path) {
        return FolderPaths.spelling(path).replace('\\', '/');
    }

    public static List<Facet> facetsOf(TableRow row) {
        if (row instanceof CallRow call) {
            return Facet.all(
                    common(call, call.status(), call.inherited()),
                    toolsOf(call).stream().map(name -> new Facet("tool", name)),
                    call.files().stream().flatMap(path -> Facet.ofEnds("file", withSlashes(path))),
                    call.commits().stream().map(hash -> new Facet("commit", hash.substring(0, SHORTEST_HASH))));
        }
        var turn = (TurnRow) row;
        return common(turn, turn.status(), turn.inherited()).toList();
    }

    /** The values of {@code tool} that choose a call. */
    public static List<String> toolsOf(CallRow call) {
        return Stream.of(call.name(), call.namespace(), Json.word(call.kind()))
                .filter(Objects::nonNull)
                .toList();
    }

    private static Stream<Facet> common(TableRow row, Enum<?> status, boolean inherited) {
        return Stream.of(
                new Facet("thread", row.threadId()),
                new Facet("status", Json.word(status)),
                new Facet("inherited", Boolean.toString(inherited)));
    }

    /** The facets that a listed row must have itself. */
    public List<Facet> ofRow() {
        return Facet.all(
                Facet.of("thread", threadId),
                Facet.of("status", status),
                Facet.of("inherited", inherited ? null : false));
    }

    /** The facets that a listed call must have, or one call of a listed turn. */
    public List<Facet> ofCall() {
        return Facet.all(
                Facet.of("tool", tool),
                Facet.of("file", file),
                Facet.of("commit", commit == null ? null : commit.substring(0, SHORTEST_HASH)));
    }

    public boolean asksOfCalls() {
        return command != null || !ofCall().isEmpty();
    }

    /** Whether the index alone can tell which rows pass. It has only the start of a hash, and the ends of a long command. */
    public boolean isExactInIndex() {
        return command == null && commit == null;
    }

    /** Whether a row's command matches, or is cut and so might. */
    public boolean mayMatch(@Nullable String inRow) {
        return command == null
                || (inRow != null
                        && (Excerpt.mayBeCut(inRow) || command.matcher(inRow).find()));
    }

    /** Whether a call passes what is asked of calls, as far as its row can tell. */
    public boolean mayChoose(CallRow call) {
        return facetsOf(call).containsAll(ofCall())
                && mayMatch(call.command())
                && (commit == null
                        || call.commits().stream()
                                .anyMatch(made -> made.startsWith(commit) || commit.startsWith(made)));
    }

    public boolean chooses(CallRow call, CallParts parts) {
        return mayChoose(call)
                && (command == null
                        || command.matcher(requireNonNull(parts.wholeCommand(call)))
                                .find());
    }

    /** The key of the turn that a row is, or is part of. */
    public static String turnKey(TableRow row) {
        return row instanceof CallRow call ? call.threadId() + "/" + call.turnId() : row.key();
    }

    /** Whether a row passes, leaving aside what is asked of calls. */
    public boolean test(TableRow row) {
        long time = RowPlace.of(row, byEnd).time();
        return time >= window.earliest()
                && time <= window.latest()
                && facetsOf(row).containsAll(ofRow());
    }
}
