package dev.turnlog.support;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.model.Failure;
import java.io.File;
import java.nio.file.Path;

/** The free space on the disk that holds a data folder. */
public record DiskRoom(Path root) {
    /** The broker halts the process when a write fails, so turnlog stops while this much is still free. */
    private static final long RESERVE = 64 << 20;

    public long free() {
        return root.toFile().getUsableSpace();
    }

    public void requireReserve() {
        if (free() < RESERVE) {
            throw new Failure("the disk that holds " + root + " is full; free " + (RESERVE >> 20)
                    + " MB or more and run this again");
        }
    }

    /** An erasure writes each log and store again before it deletes the old one, one at a time. So the largest decides. */
    public long neededToErase() {
        return RESERVE + largestIn(root.resolve("kafka")) + largestIn(root.resolve("state"));
    }

    /** The bytes of the fullest folder, without its subfolders. Index files are left out, since they are mostly holes. */
    private static long largestIn(Path folder) {
        long own = 0;
        long largestBelow = 0;
        // Files come and go meanwhile, which these older calls take in their stride.
        for (File entry : requireNonNullElse(folder.toFile().listFiles(), new File[0])) {
            if (entry.isDirectory()) {
                largestBelow = Math.max(largestBelow, largestIn(entry.toPath()));
            } else if (!entry.getName().endsWith("index")) {
                own += entry.length();
            }
        }
        return Math.max(own, largestBelow);
    }
}
