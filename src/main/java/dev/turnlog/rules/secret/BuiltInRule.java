package dev.turnlog.rules.secret;

import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One kind of secret. Its expression is tried only where one of its keywords stands, and masks its group {@code secret}, or
 * else all that it matches. No expression backtracks, and none scans a long run that it then gives up, so matching is linear.
 *
 * @param isSecret a last look at a match, for a rule whose expression also fits harmless text
 */
record BuiltInRule(String name, List<String> keywords, Pattern expression, Predicate<Matcher> isSecret) {
    boolean masksGroup() {
        return expression.pattern().contains("(?<secret>");
    }
}
