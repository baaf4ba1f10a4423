package dev.turnlog.streams.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.records.Generation;
import dev.turnlog.support.Checksum;
import java.util.HashSet;
import java.util.List;
import java.util.stream.Stream;

/** Ranks a stored thread's generations. */
record Versions(ThreadUpdate thread) implements Rewrites.Copies<GenerationState> {
    /** The generations that have reached their file's end and were not rewritten since, greatest first. */
    static List<GenerationState> of(ThreadUpdate thread) {
        List<GenerationState> whole = thread.state.generations.stream()
                .map(thread::brief)
                .filter(generation -> generation.accepted.reachedEnd)
                .toList();
        return whole.size() < 2 ? whole : Rewrites.survivors(whole, new Versions(thread));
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
        String id = longer.generation.id();
        if (!shorter.line.applied) {
            return Trail.passes(thread, id, shorter.line.lineStart, shorter.line.lineStartChecksum);
        }
        return Stream.of("\n", "\r\n")
                .map(ending -> ending.getBytes(UTF_8))
                .anyMatch(ending -> Trail.passes(
                        thread,
                        id,
                        shorter.accepted.offset + ending.length,
                        new Checksum(shorter.accepted.checksum).add(ending, 0, ending.length)));
    }

    /** Of the whole generations, greatest first, those whose tokens count: the greatest of each of the thread's files. */
    static List<GenerationState> counted(List<GenerationState> whole) {
        var rollouts = new HashSet<String>();
        return whole.stream()
                .filter(generation -> rollouts.add(generation.generation.rolloutId()))
                .toList();
    }
}
