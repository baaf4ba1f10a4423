package dev.turnlog.transcript;

import dev.turnlog.records.Generation;
import java.util.List;

/**
 * Which thread a transcript is of, and what it takes from other files.
 *
 * @param inherited the files of the generation's segments
 * @param awaited the ids of the files whose arrival or growth could change this
 * @param compared the ids of the files that it was held against, and that must be held against it in their turn
 */
public record Lineage(
        String threadId,
        Generation generation,
        List<TranscriptFile> inherited,
        List<String> awaited,
        List<String> compared) {}
