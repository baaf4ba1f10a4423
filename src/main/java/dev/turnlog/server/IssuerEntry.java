package dev.turnlog.server;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.turnlog.records.Excerpt;
import dev.turnlog.support.Json;
import dev.turnlog.support.Limits;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * An entry of the token file that stands for the identity tokens of an OpenID Connect issuer. Its scope and labels may
 * have {@code {claim}} in them.
 */
record IssuerEntry(String name, String issuer, JsonNode entry, Instant expires) {
    private static final Pattern CLAIM = Pattern.compile("\\{([^{}]+)}");

    /** It is empty if the token, whose signature has been checked, is not one of this entry's. */
    Optional<Pass> passFor(JsonNode claims) {
        Function<String, JsonNode> trusted =
                claim -> claim.equals("email") && !claims.path("email_verified").asBoolean(true)
                        ? MissingNode.getInstance()
                        : claims.path(claim);
        if (!claims.path("iss").asText().equals(issuer)
                || !hasAny(claims.path("aud"), entry.path("audience"))
                || !entry.path("claims")
                        .propertyStream()
                        .allMatch(wanted -> hasAny(trusted.apply(wanted.getKey()), wanted.getValue()))) {
            return Optional.empty();
        }
        Instant end = Instant.ofEpochSecond(claims.path("exp").asLong());
        try {
            String who = Excerpt.cut(
                    filled(
                            entry.path("name").asText(trusted.apply("email").isTextual() ? "{email}" : "{sub}"),
                            trusted,
                            false),
                    Limits.NAME_CHARS);
            return Optional.of(
                    new Pass(name, who, scope(name + "/" + who, trusted), end.isBefore(expires) ? end : expires));
        } catch (IllegalArgumentException lacksAClaim) {
            return Optional.empty();
        }
    }

    /** Throws an {@link IllegalArgumentException} if a claim is missing, or gives what the file itself could not say. */
    Scope scope(String sender, Function<String, JsonNode> claims) {
        ObjectNode filled = Json.object();
        Stream.of("scope", "labels")
                .filter(entry::has)
                .forEach(field -> filled.set(field, filled(entry.path(field), claims, false)));
        return TokenParser.scopeIn(sender, filled);
    }

    private static Stream<JsonNode> each(JsonNode value) {
        return value.isArray() ? value.valueStream() : Stream.of(value);
    }

    private static boolean hasAny(JsonNode claim, JsonNode wanted) {
        return each(claim)
                .filter(value -> value.isValueNode() && !value.isNull())
                .anyMatch(value -> each(wanted).anyMatch(one -> one.asText().equals(value.asText())));
    }

    /** A text that is only a claim's name may stand for a list, such as a person's groups. */
    private static JsonNode filled(JsonNode template, Function<String, JsonNode> claims, boolean isFolder) {
        if (template.isObject()) {
            ObjectNode fields = Json.object();
            template.forEachEntry((field, value) -> fields.set(field, filled(value, claims, field.equals("folders"))));
            return fields;
        } else if (template.isArray()) {
            return Json.object()
                    .arrayNode()
                    .addAll(template.valueStream()
                            .flatMap(item -> each(filled(item, claims, isFolder)))
                            .toList());
        }
        Matcher whole = CLAIM.matcher(template.asText());
        if (whole.matches() && claims.apply(whole.group(1)).isArray()) {
            return claims.apply(whole.group(1));
        }
        return template.isTextual() ? TextNode.valueOf(filled(template.asText(), claims, isFolder)) : template;
    }

    private static String filled(String template, Function<String, JsonNode> claims, boolean isFolder) {
        return CLAIM.matcher(template).replaceAll(named -> {
            JsonNode claim = claims.apply(named.group(1));
            // In a folder, such a value would lead into another's.
            if (!(claim.isTextual() || claim.isNumber())
                    || claim.asText().isBlank()
                    || (isFolder && claim.asText().matches("(?s)[. ]+|.*[/\\\\].*"))) {
                throw new IllegalArgumentException("a claim is missing");
            }
            return Matcher.quoteReplacement(claim.asText());
        });
    }
}
