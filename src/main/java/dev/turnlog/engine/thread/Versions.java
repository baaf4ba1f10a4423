package dev.turnlog.engine.thread;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.engine.store.AcceptedBytes;
import dev.turnlog.engine.store.GenerationState;
import dev.turnlog.records.Generation;
import dev.turnlog.support.Checksum;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;

/** Ranks a stored thread's generations. */
public record Versions(OpenThread thread) implements Rewrites.Copies<GenerationState> {
    /** The generations that have reached their file's end and were not rewritten since, greatest first. */
    public static List<GenerationState> of(OpenThread thread) {
        List<GenerationState> whole = whole(thread);
        return whole.size() < 2 ? whole : Rewrites.survivors(whole, new Versions(thread));
    }

    static List<GenerationState> whole(OpenThread thread) {
        return thread.state.generations.stream()
                .map(thread::brief)
                .filter(generation -> generation.accepted.reachedEnd)
                .toList();
    }

    @Override
    public Generation generation(GenerationState copy) {
        return copy.generation;
    }

    @Override
    public AcceptedBytes accepted(GenerationState copy) {
        return copy.accepted;
    }

    /** It compares at the ends of lines. An unfinished last line counts only if it was whole enough to be used. */
    @Override
    public boolean isPrefix(GenerationState shorter, GenerationState longer) {
        LineTrail trail = thread.generation(longer.generation.id()).trail;
        if (!shorter.line.applied) {
            return trail.passes(shorter.line.lineStart, shorter.line.lineStartChecksum);
        }
        return Stream.of("\n", "\r\n")
                .map(ending -> ending.getBytes(UTF_8))
                .anyMatch(ending -> trail.passes(
                        shorter.accepted.offset + ending.length,
                        new Checksum(shorter.accepted.checksum).add(ending, 0, ending.length)));
    }

    /** Of the whole generations, greatest first, those whose tokens count: the greatest of each of the thread's files. */
    public static List<GenerationState> counted(List<GenerationState> whole) {
        var rollouts = new HashSet<String>();
        return whole.stream()
                .filter(generation -> rollouts.add(generation.generation.rolloutId()))
                .toList();
    }
}
