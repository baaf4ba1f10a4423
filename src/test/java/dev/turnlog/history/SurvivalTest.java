package dev.turnlog.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.Source;
import dev.turnlog.records.Message;
import dev.turnlog.records.Page;
import dev.turnlog.records.Part;
import dev.turnlog.records.Payload;
import dev.turnlog.secret.Masks;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SurvivalTest {
    private static final String TOKEN = "ghp_" + "a".repeat(36);
    private static final String MASK = "[redacted:github-token]" + "*".repeat(17);

    private static Message message(String role, Payload.Blob previous, Part... parts) {
        var message = new Message.Builder("t", "m", role, Source.NATIVE, 0);
        message.body = new Page(previous, List.of(parts));
        return message.build();
    }

    private static boolean survives(boolean masksMayDiffer, Part before, Part... after) {
        return new Survival(masksMayDiffer, Masks::areOnlyDifference)
                .ofMessage(message("assistant", null, before), message("assistant", null, after));
    }

    static Stream<Function<Payload, Part>> places() {
        var plain = new Payload.Inline("x");
        return Stream.of(
                Part.Text::new,
                Part.Reasoning::new,
                text -> new Part.Result("c", text),
                text -> new Part.Image(null, null, text, null),
                text -> new Part.Tool("c", "shell", text, plain, null),
                text -> new Part.Tool("c", "shell", plain, text, null));
    }

    @ParameterizedTest
    @MethodSource("places")
    void aTextMustBeTheSameButForMasksThatMayHaveChanged(Function<Payload, Part> in) {
        Part secret = in.apply(new Payload.Inline("use " + TOKEN));
        Part masked = in.apply(new Payload.Inline("use " + MASK));
        assertThat(survives(false, secret, masked, secret)).isTrue();
        assertThat(survives(true, secret, masked)).isTrue();
        assertThat(survives(false, secret, masked)).isFalse();
        assertThat(survives(true, secret, in.apply(new Payload.Inline("see " + MASK))))
                .isFalse();

        Part blob = in.apply(new Payload.Blob("a", 9000));
        assertThat(survives(false, blob, blob)).isTrue();
        assertThat(survives(false, blob, in.apply(new Payload.Blob("b", 9000)))).isFalse();
        assertThat(survives(true, blob, in.apply(new Payload.Blob("b", 9000)))).isTrue();
        assertThat(survives(true, blob, in.apply(new Payload.Blob("b", 9001)))).isFalse();
    }

    @Test
    void aCallMayGainItsOutputAndNothingElse() {
        var ls = new Payload.Inline("ls");
        var waiting = new Part.Tool("c", "shell", ls, null, null);
        var answered = new Part.Tool("c", "shell", ls, ls, null);
        assertThat(survives(false, waiting, answered)).isTrue();
        assertThat(survives(true, answered, waiting)).isFalse();
        assertThat(survives(
                        true,
                        waiting,
                        new Part.Tool("d", "shell", ls, null, null),
                        new Part.Tool("c", "other", ls, null, null),
                        new Part.Text(ls)))
                .isFalse();
        assertThat(survives(true, new Part.Result("c", ls), new Part.Result("d", ls)))
                .isFalse();
        assertThat(survives(
                        true,
                        new Part.Image(null, new Payload.Blob("a", 1), null, null),
                        new Part.Image(null, new Payload.Blob("b", 1), null, null)))
                .isFalse();
    }

    @Test
    void theRoleAndTheOlderPagesCountToo() {
        var strict = new Survival(false, Masks::areOnlyDifference);
        assertThat(strict.ofMessage(message("user", null), message("assistant", null)))
                .isFalse();
        assertThat(strict.ofMessage(
                        message("user", new Payload.Blob("a", 1)), message("user", new Payload.Blob("b", 1))))
                .isFalse();
    }
}
