package dev.turnlog.support;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.UserPrincipal;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The place for temporary copies of text. A command keeps them inside its data folder, and the library in the system's temporary
 * folder. Each process has a private folder there, and locks a file in it. So any later process can tell what a killed one has left.
 */
public final class Scratch {
    private static final String PREFIX = "turnlog-scratch-";
    private static final String LOCK = "lock";

    private static @Nullable Path dataFolder;
    private static @Nullable Own own;

    /** The channel is kept, since it would otherwise be collected, and the lock with it. */
    private record Own(Path folder, FileChannel lock) {}

    private Scratch() {}

    /** Keeps later copies in this data folder, and deletes those that dead processes have left there. */
    public static synchronized void keepIn(Path root) throws IOException {
        dataFolder = root;
        deleteAbandoned();
    }

    public static Path newFolder() throws IOException {
        return Files.createTempDirectory(ownFolder(), null);
    }

    /** Opens a new file that is gone when it is closed. */
    public static FileChannel newFile() throws IOException {
        return FileChannel.open(
                Files.createTempFile(ownFolder(), null, null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    private static Path parent() {
        return dataFolder == null ? Path.of(System.getProperty("java.io.tmpdir")) : dataFolder.resolve("tmp");
    }

    private static synchronized Path ownFolder() throws IOException {
        if (own == null || !own.folder().startsWith(parent()) || !Files.exists(own.folder())) {
            if (dataFolder != null) {
                PrivateFolder.ensure(dataFolder);
            }
            Path folder = Files.createTempDirectory(Files.createDirectories(parent()), PREFIX);
            // The file gets its name once it is locked, or another process could take the folder for abandoned.
            Path fresh = Files.createTempFile(folder, null, null);
            FileChannel lock = FileChannel.open(fresh, StandardOpenOption.WRITE);
            lock.lock();
            folder.toFile().deleteOnExit();
            Files.move(fresh, folder.resolve(LOCK)).toFile().deleteOnExit();
            own = new Own(folder, lock);
            deleteAbandoned();
        }
        return own.folder();
    }

    /** Deletes this process's copies. It must be about to end. */
    public static synchronized void deleteOwn() throws IOException {
        if (own != null && Files.exists(own.folder().resolve(LOCK))) {
            deleteWithLockLast(own.folder());
        }
    }

    public static synchronized void deleteAbandoned() throws IOException {
        if (!Files.isDirectory(parent())) {
            return;
        }
        try (DirectoryStream<Path> folders = Files.newDirectoryStream(parent(), PREFIX + "*")) {
            for (Path folder : folders) {
                // Even a look at this process's own lock would release it.
                if (own == null || !folder.equals(own.folder())) {
                    deleteIfAbandoned(folder);
                }
            }
        }
    }

    private static void deleteIfAbandoned(Path folder) throws IOException {
        try {
            // In a shared temporary folder, another user could turn a part of theirs into a link while it is deleted.
            if (dataFolder == null && (own == null || !ownerOf(folder).equals(ownerOf(own.folder())))) {
                return;
            }
            try (FileChannel lock = FileChannel.open(folder.resolve(LOCK), StandardOpenOption.WRITE)) {
                if (lock.tryLock() != null) {
                    deleteWithLockLast(folder);
                }
            }
        } catch (NoSuchFileException | AccessDeniedException | OverlappingFileLockException notAbandoned) {
            // It is just being made or deleted, or it is in use.
        }
    }

    private static void deleteWithLockLast(Path folder) throws IOException {
        try (Stream<Path> tree = Files.walk(folder)) {
            for (Path file : tree.sorted(Comparator.reverseOrder()).toList()) {
                if (!file.equals(folder) && !file.equals(folder.resolve(LOCK))) {
                    Files.delete(file);
                }
            }
        }
        Files.delete(folder.resolve(LOCK));
        Files.delete(folder);
    }

    private static UserPrincipal ownerOf(Path folder) throws IOException {
        return Files.getOwner(folder, LinkOption.NOFOLLOW_LINKS);
    }
}
