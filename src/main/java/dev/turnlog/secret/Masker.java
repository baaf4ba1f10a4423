package dev.turnlog.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.turnlog.records.Redaction;
import dev.turnlog.support.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The rules in force for a set. A mask has as many bytes as its secret, so every offset into a rollout stays true. */
public final class Masker {
    public static final Masker NONE = new Masker(Redaction.NEVER);

    /** The rule of a text that is masked whole, because a rule failed on it. */
    static final String FAILED = "masking-failed";

    private final Redaction setting;
    private final List<UserPattern> patterns;

    /** Hears of each secret that is masked, and of the offset at which it starts in the stream. */
    public interface Listener {
        Listener NONE = (rule, offset, secret) -> {};

        void masked(String rule, long offset, String secret);
    }

    /** @throws IllegalArgumentException for a bad pattern, which it names */
    public Masker(Redaction setting) {
        this.setting = setting;
        this.patterns = IntStream.range(0, setting.patterns().size())
                .mapToObj(i ->
                        new UserPattern("pattern-" + (i + 1), setting.patterns().get(i)))
                .toList();
    }

    public Redaction setting() {
        return setting;
    }

    public boolean isOn() {
        return setting.on();
    }

    /** A number that grows whenever the same bytes may be masked differently. What is sent under a higher one replaces the rest. */
    public int edition() {
        return setting.revision() == 0 ? 0 : setting.revision() + BuiltInRules.CHANGES;
    }

    /** Masks JSON or JSON Lines, whole or damaged. The stream must begin at the start of a line. */
    public InputStream mask(InputStream json, Listener listener) {
        return isOn() ? new MaskingStream(json, this, listener, Integer.MAX_VALUE) : json;
    }

    public byte[] mask(byte[] json, Listener listener) {
        if (!isOn()) {
            return json;
        }
        try (InputStream in = new MaskingStream(new ByteArrayInputStream(json), this, listener, json.length + 2)) {
            byte[] masked = new byte[json.length];
            in.readNBytes(masked, 0, masked.length);
            return masked;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Masks a plain text as it would be masked inside a rollout. */
    public String maskText(String text, Listener listener) {
        if (!isOn()) {
            return text;
        }
        String json =
                "{\"text\":\"" + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + "\"}";
        try (JsonParser parser = Json.FACTORY.createParser(mask(json.getBytes(UTF_8), listener))) {
            parser.nextToken();
            parser.nextToken();
            return parser.nextTextValue();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Tells the listener what {@link #maskText} would mask. It copies no more than a window of a huge text at a time. */
    public void findIn(String text, Listener listener) {
        int step = MaskingStream.WINDOW_BYTES;
        for (int from = 0; from < text.length(); from += step) {
            maskText(
                    text.substring(
                            from, (int) Math.min(text.length(), (long) from + step + MaskingStream.OVERLAP_CHARS)),
                    listener);
        }
    }

    boolean hasPatterns() {
        return !patterns.isEmpty();
    }

    /**
     * The secrets in a text, by the order of the rules. A user's pattern sees only the string itself, between these
     * indexes. If a rule fails, all of the text is taken for one.
     */
    List<Match> find(String text, int ownStart, int ownEnd) {
        try {
            List<Match> matches = findBuiltIn(text);
            for (UserPattern pattern : patterns) {
                pattern.find(text.substring(ownStart, ownEnd), match -> matches.add(match.movedBy(ownStart)));
            }
            return matches;
        } catch (RuntimeException failed) {
            return List.of(new Match(FAILED, 0, 0, text.length()));
        }
    }

    private static List<Match> findBuiltIn(String text) {
        var byRule = new TreeMap<Integer, List<Match>>();
        var resumeAt = new int[BuiltInRules.ALL.size()];
        Keywords.find(text, (number, index) -> {
            BuiltInRule rule = BuiltInRules.ALL.get(number);
            if (index >= resumeAt[number]) {
                resumeAt[number] = rule.finder()
                        .find(
                                text,
                                index,
                                (start, end) -> byRule.computeIfAbsent(number, unused -> new ArrayList<>())
                                        .add(new Match(rule.name(), Math.min(index, start), start, end)));
            }
        });
        var matches = new ArrayList<Match>();
        byRule.values().forEach(matches::addAll);
        return matches;
    }
}
