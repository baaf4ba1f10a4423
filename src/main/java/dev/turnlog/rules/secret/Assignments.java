package dev.turnlog.rules.secret;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells a secret that is assigned to a name, as in {@code DB_PASSWORD=…}, from code that merely handles one. */
final class Assignments {
    static final List<String> KEYWORDS = List.of("pass", "secret", "token", "key");

    static final Pattern EXPRESSION = Pattern.compile(
            "(?<name>(?i:passw(?:or)?d|passphrase|(?<=_)pass|secret|token"
                    + "|(?<=(?:api|access|account|auth|encryption|master|private|secret|signing)[_-]?)key))"
                    + "(?<sign>[\"']?[ \\t]{0,8}(?::=|=>|=(?!=)|:(?!:))[ \\t]{0,8}|(?<=--password) )(?<quote>[\"']?)"
                    // Only a short value whose quote is closed may hold spaces and brackets.
                    + "(?<secret>(?<=[\"'])[^\"'\\r\\n]{1,100}+(?=[\"'])|[^\\s\"'`,;&()<>\\[\\]{}\\\\]++)(?=(?<call>[(\\[<]?))");

    private static final Pattern PLACEHOLDER = Pattern.compile(
            "(?i)^[$%<{\\[(/~.\\\\]|[$#{]\\{|\\*\\*|\\.\\.\\.|…|://|xxx|your|placeholder|changeme|redacted|^(?:pass(?:wo?r?d)?|pwd|secret|token|string)$");
    private static final Pattern FILLER = Pattern.compile("(?i)x{12}");
    private static final Pattern CONSTANT = Pattern.compile("[A-Z]++_[A-Z0-9_]++");
    private static final Pattern CODE = Pattern.compile(
            "(?i)[a-z_]\\w*+(?:\\.|\\?\\.|->|::)[a-z_][\\w.?!:>-]*+|(?=\\w*+\\W?$)\\w*?(?:string|bytes|array|buffer|token|password|secret|key).*");
    private static final Pattern LETTER = Pattern.compile("\\p{L}");
    private static final Pattern DIGIT = Pattern.compile("\\d");
    private static final Pattern INNER_CAPITAL = Pattern.compile("[a-z][A-Z]");

    private Assignments() {}

    static boolean isSecret(Matcher assignment) {
        String name = assignment.group("name");
        String value = assignment.group("secret");
        boolean quoted = !assignment.group("quote").isEmpty();
        if (value.length() < 6
                || isPlaceholder(value)
                || CONSTANT.matcher(value).matches()
                || (!quoted && !assignment.group("call").isEmpty())) {
            return false;
        }
        // A line of a shell or of an .env file leaves little doubt.
        if (name.equals(name.toUpperCase(Locale.ROOT))
                && assignment.group("sign").equals("=")) {
            return !value.startsWith(" ")
                    && (quoted
                            || DIGIT.matcher(value).find()
                            || !CODE.matcher(value).matches());
        }
        if (value.contains(" ")
                || (!quoted && CODE.matcher(value).matches())
                || !LETTER.matcher(value).find()) {
            return false;
        }
        String kind = name.toLowerCase(Locale.ROOT);
        if (DIGIT.matcher(value).find()) {
            // Parsers and pagination have tokens too, and those are short.
            return value.length() >= (kind.equals("token") ? 16 : 7);
        }
        return quoted
                && kind.startsWith("pass")
                && value.length() >= 12
                && value.chars().allMatch(c -> c < 0x80)
                && !value.toLowerCase(Locale.ROOT).contains("pass");
    }

    /** Whether the word after a scheme such as {@code Bearer} is more than prose or a variable's name. */
    static boolean isCredential(String value) {
        return !isPlaceholder(value)
                && !CONSTANT.matcher(value).matches()
                && (DIGIT.matcher(value).find()
                        || value.endsWith("=")
                        || (value.length() >= 16 && INNER_CAPITAL.matcher(value).find()));
    }

    /** Whether a value only stands for a secret, as a variable, a path or an example's filler does. */
    static boolean isPlaceholder(String value) {
        // A long random text has "xxx" or "your" by chance, so only its start is looked at.
        return PLACEHOLDER
                .matcher(value.substring(0, Math.min(value.length(), 16)))
                .find();
    }

    static boolean isFiller(String token) {
        return FILLER.matcher(token).find();
    }
}
