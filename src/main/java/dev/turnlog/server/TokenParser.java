package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnlog.ingest.remote.Sender;
import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.Json;
import dev.turnlog.support.Labels;
import dev.turnlog.support.WrongInput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads a token file: one bare token, or a JSON object of named ones. It is JSON since no start of an object is valid,
 * whereas a half-written line could have lost a limit. A refusal quotes nothing, since a token may stand anywhere in a
 * file that is wrong.
 */
final class TokenParser {
    static final int MAX_BYTES = 1 << 20;

    private static final int MIN_TOKEN_CHARS = 16;
    private static final Pattern TOKEN = Pattern.compile("[!-~]{" + MIN_TOKEN_CHARS + ",1000}");
    private static final String TOKEN_RULE =
            "a token is one line of at least " + MIN_TOKEN_CHARS + " ASCII characters, without spaces";
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}_.@ -]{1,64}");

    /** JSON without spaces, whole or cut, would also pass for a bare token. A bare token may still open with a brace. */
    private static final Pattern COMPACT_JSON = Pattern.compile("\\{\"([\\w.@-]*\"?|[^\"]*\":.*)");

    /** Throws an {@link IllegalArgumentException} whose message is the cause. */
    static Tokens parse(byte[] bytes) {
        String text = text(bytes);
        String bare = text.strip();
        if (TOKEN.matcher(bare).matches() && !COMPACT_JSON.matcher(bare).matches()) {
            return new Tokens(
                    Map.of(Tokens.hash(bare), new Pass("(unnamed)", "(unnamed)", Scope.ALL, Instant.MAX)), List.of());
        }
        require(bare.startsWith("{"), TOKEN_RULE + ", and named tokens are a JSON object");
        try (JsonParser json = Json.FACTORY.createParser(text).enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)) {
            return named(json);
        } catch (IOException e) {
            String place = e instanceof JsonProcessingException wrong && wrong.getLocation() != null
                    ? "line " + wrong.getLocation().getLineNr() + ": "
                    : "";
            throw new IllegalArgumentException(place + "the JSON is not valid, is cut short or has a name twice");
        }
    }

    private static String text(byte[] bytes) {
        require(bytes.length <= MAX_BYTES, "it is larger than 1 MiB");
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().replace("\uFEFF", "");
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("it is not UTF-8", e);
        }
    }

    private static Tokens named(JsonParser json) throws IOException {
        var byHash = new HashMap<String, Pass>();
        var ofIssuers = new ArrayList<IssuerEntry>();
        json.nextToken();
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            String place = "entry " + (byHash.size() + ofIssuers.size() + 1) + ", at line "
                    + json.currentTokenLocation().getLineNr();
            json.nextToken();
            JsonNode entry = Json.read(json, Json.Shape.WHOLE);
            try {
                require(NAME.matcher(name).matches(), "a name has 1 to 64 letters, digits, spaces or any of _.@-");
                if (entry.has("issuer")) {
                    ofIssuers.add(ofIssuer(name, entry));
                } else {
                    require(
                            byHash.put(hashIn(name, entry), new Pass(name, name, scopeIn(name, entry), expiry(entry)))
                                    == null,
                            "an earlier entry has the same token");
                }
            } catch (IllegalArgumentException e) {
                throw new IllegalArgumentException(place + ": " + e.getMessage(), e);
            }
        }
        require(json.nextToken() == null, "there is more after the JSON object");
        return new Tokens(Map.copyOf(byHash), List.copyOf(ofIssuers));
    }

    private static boolean hasOnly(JsonNode entry, String... fields) {
        return entry.has("scope")
                && entry.size()
                        == Stream.concat(Stream.of("scope", "labels", "expires"), Stream.of(fields))
                                .filter(entry::has)
                                .count();
    }

    private static String hashIn(String name, JsonNode entry) {
        String field = entry.has("sha256") ? "sha256" : "token";
        require(
                hasOnly(entry, field) && entry.path(field).isTextual(),
                "an entry is an object with a \"token\" and a \"scope\". It may have \"sha256\" or \"issuer\" for the token, \"expires\", and \"labels\" to ship with");
        String value = entry.path(field).asText();
        if (field.equals("sha256")) {
            require(
                    value.matches("\\p{XDigit}{64}") && !value.equalsIgnoreCase(Tokens.hash("")),
                    "\"sha256\" is the token's, as 64 hexadecimal digits");
            return value.toLowerCase(Locale.ROOT);
        }
        require(TOKEN.matcher(value).matches(), TOKEN_RULE);
        require(!name.contains(value), "names are printed, so a name must not hold its token");
        return Tokens.hash(value);
    }

    private static IssuerEntry ofIssuer(String name, JsonNode entry) {
        require(
                hasOnly(entry, "issuer", "audience", "claims", "name")
                        && entry.path("audience").isTextual()
                        && !entry.path("audience").asText().isBlank()
                        && (!entry.has("name") || entry.path("name").isTextual()),
                "an entry with an \"issuer\" has an \"audience\" and a \"scope\". It may have \"claims\", \"name\", \"expires\" and \"labels\"");
        require(IssuerKeys.isSafe(entry.path("issuer").asText()), "an \"issuer\" is an https:// address");
        require(
                !entry.has("claims")
                        || (entry.path("claims").isObject()
                                && entry.path("claims").valueStream().noneMatch(JsonNode::isObject)),
                "\"claims\" is an object of values, or of lists of which any will do");
        var named = new IssuerEntry(name, entry.path("issuer").asText(), entry, expiry(entry));
        // This finds a scope that is wrong whatever the claims are. So no claim can make one "all".
        named.scope(name, claim -> TextNode.valueOf("x"));

        return named;
    }

    /** A date means its start in UTC. */
    private static Instant expiry(JsonNode entry) {
        String given = entry.path("expires").asText();
        try {
            return !entry.has("expires")
                    ? Instant.MAX
                    : OffsetDateTime.parse(given.contains("T") ? given : given + "T00:00Z")
                            .toInstant();
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException("\"expires\" is a date, or a time with its zone");
        }
    }

    static Scope scopeIn(String sender, JsonNode entry) {
        boolean ships = entry.path("scope").asText().equals("ship");
        require(
                ships || !entry.has("labels"),
                "only a token to ship with has \"labels\"; those that limit a reader stand in its \"scope\"");
        return ships ? Scope.toShip(new Sender(sender, labels(entry))) : scope(entry.path("scope"));
    }

    /** A limit that is misspelt or empty is refused, since leaving it out would give more than was meant. */
    private static Scope scope(JsonNode scope) {
        if (scope.asText().equals("all")) {
            return Scope.ALL;
        }
        if (scope.asText().equals("metrics")) {
            return Scope.METRICS;
        }
        require(
                !scope.isEmpty()
                        && scope.size()
                                == Stream.of("hosts", "folders", "labels")
                                        .filter(scope::has)
                                        .count(),
                "a scope is \"all\", \"metrics\", \"ship\", or an object with any of \"hosts\", \"folders\" and \"labels\"");
        Set<String> folders = values(scope, "folders");
        require(
                folders.stream().allMatch(folder -> folder.startsWith("/") || FolderPaths.isWindows(folder)),
                "a folder is an absolute path, as on the agent's machine");
        return Scope.limitedTo(new ThreadScope(values(scope, "hosts"), folders, labelLimits(scope)));
    }

    private static Map<String, String> labels(JsonNode entry) {
        JsonNode labels = entry.path("labels");
        require(
                labels.isMissingNode()
                        || (labels.isObject() && labels.valueStream().allMatch(JsonNode::isTextual)),
                "\"labels\" is an object of texts");
        return checked(Labels.fromJson(labels));
    }

    /** A label in a scope has one value, or a list of which any will do. */
    private static Map<String, Set<String>> labelLimits(JsonNode scope) {
        JsonNode labels = scope.path("labels");
        require(
                labels.isMissingNode() || (labels.isObject() && !labels.isEmpty()),
                "\"labels\" is an object with one name or more");
        var limits = new HashMap<String, Set<String>>();
        labels.forEachEntry((name, given) -> {
            ObjectNode asList = Json.object()
                    .set(
                            "labels",
                            given.isArray() ? given : Json.object().arrayNode().add(given));
            limits.put(name, values(asList, "labels"));
            values(asList, "labels").forEach(value -> checked(Map.of(name, value)));
        });
        return limits;
    }

    private static Map<String, String> checked(Map<String, String> labels) {
        try {
            return Labels.checked(labels);
        } catch (WrongInput quotingAName) {
            throw new IllegalArgumentException("a label's name or value is past its limits, or there are too many");
        }
    }

    private static Set<String> values(JsonNode scope, String field) {
        if (!scope.has(field)) {
            return Set.of();
        }
        String rule = "\"" + field + "\" is a list of one text or more, without wildcards";
        JsonNode list = scope.path(field);
        require(list.isArray() && !list.isEmpty(), rule);
        var values = new HashSet<String>();
        for (JsonNode value : list) {
            require(
                    value.isTextual()
                            && !value.asText().isBlank()
                            && !value.asText().contains("*"),
                    rule);
            values.add(value.asText());
        }
        return values;
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
