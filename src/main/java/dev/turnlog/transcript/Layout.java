package dev.turnlog.transcript;

import com.fasterxml.jackson.core.JsonParser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** How an agent keeps its files in its <em>home</em>, the folder with its data. Nothing else in a home is ever opened. */
public interface Layout {
    /** The variable that names the agent's home, and the home's name in the user's folder if it is not set. */
    record DefaultHome(String variable, String folder) {}

    DefaultHome defaultHome();

    /** The folders of a home that hold transcripts, at any depth. Each home that has been used has the first. */
    List<String> folders();

    /** Whether a file in one of those folders is a transcript. */
    boolean isTranscript(Path file);

    /** Whether a file in one of those folders is no transcript, but is read with one. */
    default boolean isCompanion(Path file) {
        return false;
    }

    /** Reads only that from the line whose object the parser has just entered, so that a line of any length takes little memory. */
    Workplace workplaceIn(JsonParser line) throws IOException;

    /** What a transcript's path says. */
    TranscriptName nameOf(Path file);

    default boolean isArchived(Path home, Path file) {
        return false;
    }

    /** Where a stored file goes back into a home. It is empty for a name that the agent would not give, since that comes from a topic. */
    Optional<Path> placeOf(String fileName);

    /** Settles what a transcript alone cannot say, with the other files of its host. So the topology never looks across partitions. */
    Planner planner(Catalog files);

    interface Planner {
        /** It is empty while the file's first line is still being written. */
        Optional<Lineage> lineageOf(TranscriptFile file) throws IOException;
    }

    /** The JSON Lines files in a home that list the threads' names or the typed prompts, by their file names. */
    default Map<String, ListFile> lists() {
        return Map.of();
    }

    /** What such a list holds, and the fields of its entries. */
    record ListFile(SourceFile.Kind kind, String threadField, String timeField, String textField) {}
}
