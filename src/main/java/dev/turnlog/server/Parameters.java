package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.read.query.Arguments;
import dev.turnlog.support.Json;
import dev.turnlog.support.Resources;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import java.net.URLEncoder;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The query parameters of each route, as {@code openapi.json} names them. A misspelt filter must not go unnoticed. */
final class Parameters {
    static final int MAX_PAGE = 200;
    static final String UNKNOWN_HEADER = "Turnlog-Unknown-Parameters";

    /** Release 0.1.0 ignored unknown parameters on these, so its clients may send some. */
    private static final Pattern LENIENT =
            Pattern.compile("/api/(threads(?!.*/outline).*|search|usage)|/healthz|/metrics");

    private static final int HEADER_CHARS = 500;

    private final JsonNode description = Json.objectIn(Resources.text("server/openapi.json"));

    static Arguments of(Context context) {
        return new Arguments(context::queryParams, name -> name);
    }

    /** What a request to a route goes through first. The viewer's files are not described, and take anything. */
    Consumer<Context> checkOf(String path) {
        JsonNode route = description.path("paths").path(path);
        if (route.isMissingNode()) {
            return context -> {};
        }
        List<String> known = route.path(route.has("get") ? "get" : "post")
                .path("parameters")
                .valueStream()
                .map(parameter -> parameter.has("$ref")
                        ? description.at(parameter.path("$ref").asText().substring(1))
                        : parameter)
                .filter(parameter -> parameter.path("in").asText().equals("query"))
                .map(parameter -> parameter.path("name").asText())
                .toList();
        boolean lenient = LENIENT.matcher(path).matches();
        return context -> check(context, known, lenient);
    }

    private static void check(Context context, List<String> known, boolean lenient) {
        List<String> unknown = context.queryParamMap().keySet().stream()
                .filter(name -> !name.isEmpty() && !known.contains(name))
                .toList();
        if (unknown.isEmpty()) {
            return;
        }
        if (!lenient) {
            throw new BadRequestResponse("there is no parameter " + unknown.get(0) + "; this route takes "
                    + (known.isEmpty() ? "none" : String.join(", ", known)));
        }
        String names =
                unknown.stream().map(name -> URLEncoder.encode(name, UTF_8)).collect(Collectors.joining(", "));
        context.header(UNKNOWN_HEADER, names.substring(0, Math.min(names.length(), HEADER_CHARS)));
    }
}
