package dev.turnlog.transcript.codex;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The JavaScript of a call in code mode, as tokens. It is never run: only what stands in it as a string literal is known. */
final class ScriptTokens {
    /** After one of these words or any other sign than a closing one, a slash begins a regular expression and is no division. */
    private static final Set<String> BEFORE_A_VALUE =
            Set.of("return", "typeof", "case", "in", "of", "await", "void", "else");

    private static final int DEEPEST_TEMPLATE = 50;
    private static final Pattern CODE = Pattern.compile("x\\p{XDigit}{2}|u\\p{XDigit}{4}|u\\{\\p{XDigit}{1,6}}");

    /** A word, a sign, or with {@code literal} a string's value. A regular expression, or a template with a substitution, is the sign {@code `}. */
    record Token(String text, boolean literal, int start, int end) {
        boolean is(String sign) {
            return !literal && text.equals(sign);
        }
    }

    final List<Token> tokens = new ArrayList<>();
    private final String source;
    private int at;

    ScriptTokens(String source) {
        this.source = source;
        readCode(0);
    }

    /** The index of each token that begins the value of a field with this name. */
    IntStream valuesOf(String name) {
        return IntStream.range(2, tokens.size())
                .filter(i -> tokens.get(i - 1).is(":")
                        && name.equals(tokens.get(i - 2).text()));
    }

    boolean isLiteral(int index) {
        return index < tokens.size() && tokens.get(index).literal();
    }

    /** The string that a value is, unless anything but further literals is added to it. */
    Optional<String> literalAt(int index) {
        var text = new StringBuilder();
        for (int i = index; isLiteral(i); i += 2) {
            text.append(tokens.get(i).text());
            Token next = i + 1 < tokens.size() ? tokens.get(i + 1) : null;
            if (next == null || !next.is("+")) {
                // A word begins the next statement.
                boolean ends = next == null
                        || (!next.literal()
                                && (",;)]}".contains(next.text())
                                        || Character.isJavaIdentifierStart(
                                                next.text().charAt(0))));
                return ends ? Optional.of(text.toString()) : Optional.empty();
            }
        }
        return Optional.empty();
    }

    /** Reads to the end, or inside a template to the brace that closes its substitution. */
    private void readCode(int depth) {
        for (int braces = 0; at < source.length(); ) {
            int start = at;
            char c = source.charAt(at++);
            if (c == '"' || c == '\'' || c == '`') {
                readString(c, start, depth);
            } else if (c == '/' && source.startsWith("/", at)) {
                skipPast("\n", at);
            } else if (c == '/' && source.startsWith("*", at)) {
                skipPast("*/", at + 1);
            } else if (c == '/' && expectsValue()) {
                skipExpression();
                tokens.add(new Token("`", false, start, at));
            } else if (c == '}' && braces-- == 0 && depth > 0) {
                return;
            } else if (!Character.isWhitespace(c)) {
                braces += c == '{' ? 1 : 0;
                while (Character.isJavaIdentifierPart(c)
                        && at < source.length()
                        && Character.isJavaIdentifierPart(source.charAt(at))) {
                    at++;
                }
                tokens.add(new Token(source.substring(start, at), false, start, at));
            }
        }
    }

    private void skipPast(String end, int from) {
        int found = source.indexOf(end, from);
        at = found < 0 ? source.length() : found + end.length();
    }

    private boolean expectsValue() {
        Token last = tokens.isEmpty() ? null : tokens.get(tokens.size() - 1);
        return last == null
                || (!last.literal()
                        && (BEFORE_A_VALUE.contains(last.text())
                                || last.is("$(")
                                || !(Character.isJavaIdentifierPart(last.text().charAt(0))
                                        || ")]}`".contains(last.text()))));
    }

    private void skipExpression() {
        for (boolean inClass = false; at < source.length(); ) {
            char c = source.charAt(at++);
            if (c == '\n' || (c == '/' && !inClass)) {
                return;
            }
            inClass = c == '[' || (inClass && c != ']');
            at = Math.min(source.length(), at + (c == '\\' ? 1 : 0));
        }
    }

    private void readString(char quote, int start, int depth) {
        int size = tokens.size();
        boolean raw = quote == '`'
                && size >= 3
                && tokens.get(size - 1).is("raw")
                && tokens.get(size - 3).is("String");
        if (raw) {
            tokens.subList(size - 3, size).clear();
        }
        var value = new StringBuilder();
        boolean literal = true;
        while (at < source.length() && source.charAt(at) != quote && (quote == '`' || source.charAt(at) != '\n')) {
            char c = source.charAt(at++);
            if (c == '\\' && at < source.length()) {
                value.append(raw ? "\\" + source.charAt(at++) : readEscape());
            } else if (c == '$' && quote == '`' && source.startsWith("{", at) && depth < DEEPEST_TEMPLATE) {
                tokens.add(new Token("$(", false, at, ++at));
                readCode(depth + 1);
                literal = false;
            } else {
                value.append(c);
            }
        }
        at = Math.min(source.length(), at + 1);
        tokens.add(new Token(literal ? value.toString() : "`", literal, start, at));
    }

    private String readEscape() {
        char c = source.charAt(at++);
        Matcher code = c == 'u' || c == 'x' ? CODE.matcher(source).region(at - 1, source.length()) : null;
        if (code != null && code.lookingAt()) {
            at = code.end();
            int point = Integer.parseInt(code.group().replaceAll("[ux{}]", ""), 16);
            return Character.isValidCodePoint(point) ? Character.toString(point) : "";
        }
        if (c == '\r' && source.startsWith("\n", at)) {
            at++;
        }
        int control = "ntrbfv0".indexOf(c);
        return c == '\n' || c == '\r' ? "" : String.valueOf(control < 0 ? c : "\n\t\r\b\f\013\0".charAt(control));
    }
}
