package dev.turnlog.kafka;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.turnlog.model.Failure;
import dev.turnlog.records.Topic;
import dev.turnlog.support.DurableFile;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.common.utils.Utils;

/** What a set's processor keeps on this machine. All of it can be made again from the topics. */
public record ProcessorFolder(Path stateDir, Cluster set) {
    /** Kafka Streams holds this file of its folder while it runs. */
    private static final String LOCK = ".lock";

    private static final String HISTORY_ID = "history-id";

    public Path stores() {
        return stateDir.resolve(set.applicationId());
    }

    public Path strikes() {
        return stateDir.resolve(set.applicationId() + ".strikes");
    }

    /**
     * Deletes what is not known to be of this very set. Streams knows a store only by its name, so it would take that of another
     * broker's set with the same prefix, and the engine would then drop as duplicates the threads that it has.
     */
    public void claim() throws IOException {
        String id = set.describe(Topic.HISTORY).orElseThrow().topicId().toString();
        Path mark = Files.createDirectories(stores()).resolve(HISTORY_ID);
        if (Files.exists(mark) && Files.readString(mark).equals(id)) {
            return;
        }
        try (FileChannel lock = FileChannel.open(stores().resolve(LOCK), CREATE, WRITE)) {
            if (lock.tryLock() == null) {
                throw new Failure(
                        "another turnlog is processing in " + stateDir + "; stop it, or use another --data-dir");
            }
            delete();
        }
        Files.createDirectories(stores());
        DurableFile.write(mark, id);
    }

    public void delete() throws IOException {
        Utils.delete(strikes().toFile());
        Utils.delete(stores().toFile());
    }
}
