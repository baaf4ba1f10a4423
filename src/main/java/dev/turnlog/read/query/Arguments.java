package dev.turnlog.read.query;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.ThreadStatus;
import dev.turnlog.model.View;
import dev.turnlog.support.Json;
import dev.turnlog.support.Labels;
import dev.turnlog.support.WrongInput;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the named values of a request, of a command, a route or a tool. A wrong one is an exception that names it. */
public record Arguments(Function<String, List<String>> values, UnaryOperator<String> spelling) {
    /** For a source in which no name repeats. */
    public static Arguments of(Function<String, @Nullable String> value) {
        return new Arguments(name -> Stream.ofNullable(value.apply(name)).toList(), name -> name);
    }

    public @Nullable String text(String name) {
        return values.apply(name).stream().findFirst().orElse(null);
    }

    public String required(String name) {
        String given = text(name);
        if (given == null) {
            throw new WrongInput(spelling.apply(name) + " is missing");
        }
        return given;
    }

    /** The parser says what is wrong by an {@link IllegalArgumentException}. */
    public <T> @Nullable T parsed(String name, Function<String, T> parser) {
        String given = text(name);
        try {
            return given == null ? null : parser.apply(given);
        } catch (IllegalArgumentException e) {
            throw new WrongInput(spelling.apply(name) + ": " + e.getMessage(), e);
        }
    }

    public @Nullable String oneOf(String name, List<String> allowed) {
        String given = text(name);
        if (given != null && !allowed.contains(given)) {
            throw new WrongInput(spelling.apply(name) + " is one of " + String.join(", ", allowed));
        }
        return given;
    }

    public <E extends Enum<E>> @Nullable E choice(String name, Class<E> type) {
        List<String> names = EnumSet.allOf(type).stream().map(Json::word).toList();
        String given = oneOf(name, names);
        return given == null ? null : type.getEnumConstants()[names.indexOf(given)];
    }

    /** Any number of choices, between commas. */
    private <E extends Enum<E>> Set<E> choices(String name, Class<E> type) {
        return Stream.ofNullable(text(name))
                .flatMap(given -> Arrays.stream(given.split(",", -1)))
                .map(one -> requireNonNull(new Arguments(unused -> List.of(one), spelling).choice(name, type)))
                .collect(Collectors.toSet());
    }

    public boolean flag(String name) {
        return "true".equals(oneOf(name, List.of("true", "false")));
    }

    public int limit(int standard, int most) {
        String given = requireNonNullElse(text("limit"), Integer.toString(standard));
        if (!given.matches("[1-9]\\d{0,2}") || Integer.parseInt(given) > most) {
            throw new WrongInput("limit is from 1 to " + most);
        }
        return Integer.parseInt(given);
    }

    public View view() {
        return requireNonNullElse(choice("view", View.class), View.CANONICAL);
    }

    public TimeWindow window() {
        return new TimeWindow(parsed("from", ThreadFilter::time), parsed("to", ThreadFilter::time));
    }

    /** The thread's status goes by another name where rows have a status of their own. */
    public ThreadFilter threads(String statusName) {
        return new ThreadFilter(
                choices(statusName, ThreadStatus.class),
                text("host"),
                text("folder"),
                text("model"),
                parsed("since", ThreadFilter::time),
                parsed("until", ThreadFilter::time),
                text("repository"),
                text("branch"),
                choice("kind", ThreadKind.class),
                text("usedModel"),
                oneOf("agent", Formats.ALL.stream().map(Format::agent).toList()),
                Labels.parse(values.apply("label")),
                text("silent") == null ? null : flag("silent"));
    }
}
