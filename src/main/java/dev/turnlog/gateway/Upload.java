package dev.turnlog.gateway;

import dev.turnlog.ingest.files.Folders;
import dev.turnlog.ingest.files.HomeArchive;
import dev.turnlog.ingest.files.HomeArchive.Skipped;
import dev.turnlog.ingest.files.PrivatePlaces;
import dev.turnlog.ingest.ship.Shipper;
import dev.turnlog.support.Scratch;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import org.apache.commons.io.file.PathUtils;

/** Ships the homes in one archive, as a shipper on its host would. So it is masked here, by the set's rules. */
public record Upload(String host, Map<String, String> labels, boolean isFinal) {
    private static final int NAMED = 1000;

    /** What was shipped, and some of the entries, files and threads that were left out, of {@code skippedCount}. */
    public record Outcome(SortedSet<String> threads, List<Skipped> skipped, int skippedCount) {}

    /** Nothing is shipped unless the whole archive is sound. */
    Outcome ship(InputStream archive, HomeArchive.Bounds bounds, Visit visit) throws IOException, InterruptedException {
        Path folder = Scratch.newFolder();
        try {
            return ship(HomeArchive.unpack(archive, folder, "upload:", labels, bounds), visit);
        } finally {
            PathUtils.deleteDirectory(folder);
        }
    }

    private Outcome ship(HomeArchive.Unpacked archive, Visit visit) throws IOException, InterruptedException {
        var left = new ArrayList<Skipped>();
        var observer = new Shipper.Observer() {
            int count;

            @Override
            public void notice(String line) {
                skipped("", line);
            }

            @Override
            public void skipped(String what, String cause) {
                if (++count <= NAMED) {
                    left.add(new Skipped(what, cause));
                }
            }
        };
        var folders = new Folders(Map.of(), List.of(), archive.homes(), labels, PrivatePlaces.NONE);
        try (var shipper = new Shipper(
                visit, new Shipper.Options(folders, host, false, Shipper.LIVE_WINDOW_BYTES, isFinal), observer)) {
            shipper.run(() -> false);
            shipper.erasedThreads().forEach(threadId -> observer.skipped("thread " + threadId, "it was erased"));
            left.addAll(archive.skipped());
            return new Outcome(shipper.shippedThreads(), left, observer.count + archive.skippedCount());
        }
    }
}
