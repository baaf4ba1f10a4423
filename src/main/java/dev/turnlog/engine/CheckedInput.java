package dev.turnlog.engine;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Closure;
import dev.turnlog.records.Input;
import dev.turnlog.records.Keys;
import dev.turnlog.records.OriginReport;
import dev.turnlog.records.RolloutRange;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Limits;
import dev.turnlog.transcript.Formats;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a record of an input topic has turned out to be. With neither an input nor a refusal, a newer turnlog may have written it.
 *
 * @param threadId its thread, or for a refused record whatever its key opens with
 * @param refusal why it belongs to no thread of its partition, and so only ever makes a dead letter
 */
public record CheckedInput(
        String threadId, @Nullable Input input, @Nullable String refusal) {
    public static CheckedInput of(InputRecord record, Predicate<String> owns) {
        Predicate<String> isOwn = threadId -> Limits.isThreadId(threadId) && owns.test(threadId);
        String named = Keys.threadOf(requireNonNullElse(record.key(), ""));
        Input input;
        try {
            input = Codec.decode(record.value().array(), Input.class);
        } catch (Failure unreadable) {
            boolean isNewer = unreadable instanceof Codec.UnknownSchema && isOwn.test(named);
            return new CheckedInput(named, null, isNewer ? null : String.valueOf(unreadable.getMessage()));
        }
        if (!isOwn.test(input.threadId()) || input.topic() != record.topic()) {
            return new CheckedInput(named, null, "the record is not on its thread's partition");
        }
        if (input instanceof RolloutRange range
                && (range.offset() < 0 || range.bytes().remaining() > Limits.CHUNK_BYTES)) {
            return new CheckedInput(named, null, "the range's offset or size is out of bounds");
        }
        if (input instanceof OriginReport report && !report.attribution().isWithinLimits()) {
            return new CheckedInput(named, null, "the labels are past their limits");
        }
        if (input instanceof Closure closure && closure.file().rolloutId().length() > Limits.NAME_CHARS) {
            return new CheckedInput(named, null, "the closure names no file");
        }
        boolean isKnown = !(input instanceof RolloutRange range)
                || Formats.of(range.agent()).isPresent();
        return new CheckedInput(input.threadId(), isKnown ? input : null, null);
    }
}
