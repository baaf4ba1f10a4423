package dev.turnlog.runtime.broker;

import dev.turnlog.model.Connection;
import dev.turnlog.model.Failure;
import dev.turnlog.support.Deadline;
import dev.turnlog.support.DiskRoom;
import dev.turnlog.support.DurableFile;
import dev.turnlog.support.Loan;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * The embedded broker's data folder, and the file locks through which turnlog processes share it. One process runs the
 * broker, and at most one writes. A reader connects to the running broker as a guest, or starts the broker itself if
 * none is running.
 */
public final class DataFolder implements AutoCloseable {

    private static final Duration WAIT_FOR_BROKER = Duration.ofSeconds(30);

    /** These are byte offsets in the lock file, each of which is locked separately. */
    private static final int WRITER = 0;

    private static final int BROKER = 1;
    private static final int GUESTS = 2;

    public enum Use {
        WRITE,
        /** The writer that mends a damaged folder. Its broker has a port that nobody is told of, so nobody reads half a history. */
        REPAIR,
        /** A reader that finishes by itself, such as an export. The broker's process waits for it before stopping. */
        READ,
        /** A reader that runs until it is stopped, and that the broker's process therefore does not wait for. */
        FOLLOW,
        /** Such a reader in the background. If it has to start the broker, that takes no guests, and it leaves when {@link #mustLeave} says. */
        BORROW
    }

    /**
     * How to start the broker, if none runs.
     *
     * @param port null for the one that was used last if that is free, and otherwise any free one
     */
    public record Listening(@Nullable Integer port, boolean asksForPassword) {
        public static final Listening DEFAULT = new Listening(null, true);
    }

    /** Another process has borrowed the broker, or is about to start or join it. */
    public static final class NotNow extends Failure {
        NotNow() {
            super("another turnlog is opening the data folder");
        }
    }

    private final Path root;
    private final FileChannel locks;
    private final PowerCut powerCut;
    private @Nullable EmbeddedBroker broker;
    private @Nullable LogSweeper sweeper;
    private @Nullable Loan loan;
    private int port;
    private BrokerLogin login = BrokerLogin.NONE;
    private boolean isRepaired;
    private boolean isWriter;
    private Duration waitForGuests = Duration.ofMinutes(10);

    private DataFolder(Path root, FileChannel locks) {
        this.root = root;
        this.locks = locks;
        this.powerCut = new PowerCut(root);
    }

    /**
     * Locks the folder, and starts or joins its broker.
     *
     * @throws PowerCut.Damaged for any use but a repair, if the folder needs one
     */
    public static DataFolder open(Path root, Use use, Listening wanted) throws IOException {
        var folder = new DataFolder(
                root,
                FileChannel.open(
                        root.resolve("lock"),
                        StandardOpenOption.CREATE,
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE));
        try {
            folder.takeTurn(use, wanted);
            return folder;
        } catch (IOException | RuntimeException e) {
            folder.close();
            throw e;
        }
    }

    private void takeTurn(Use use, Listening wanted) throws IOException {
        loan = new Loan(root.resolve("loan"));
        if (use != Use.BORROW) {
            loan.recall();
        } else if (!loan.borrow()) {
            throw new NotNow();
        }
        enter(use, wanted);
        if (use != Use.BORROW || broker == null) {
            loan.close();
            loan = null;
        }
    }

    /** For a borrower: whether another process needs the broker that it has started, or the one that it has joined is gone. */
    public boolean mustLeave() throws IOException {
        if (loan != null) {
            return loan.isRecalled();
        }
        try (FileLock free = locks.tryLock(BROKER, 1, false)) {
            return free != null || port != lastPort(root);
        }
    }

    public boolean runsBroker() {
        return broker != null;
    }

    /** Where the broker listens, if one runs. */
    public static String lastAddress(Path root) throws IOException {
        return Ports.address(lastPort(root));
    }

    /** The settings that log in to this folder's broker, if it runs at that address. No other server must get its password. */
    public static Map<String, String> loginAt(Path root, String address) throws IOException {
        return new PowerCut(root).hasStopped()
                ? Map.of()
                : BrokerLogin.published(root)
                        .filter(own ->
                                own.bootstrapServers().equals(address.replace("localhost:", Ports.LOOPBACK + ":")))
                        .map(Connection::kafkaSettings)
                        .orElse(Map.of());
    }

    /** When a broker last started here. */
    public static Instant lastBrokerStart(Path root) throws IOException {
        Path file = root.resolve("broker-port");
        return Files.exists(file) ? Files.getLastModifiedTime(file).toInstant() : Instant.EPOCH;
    }

    private void enter(Use use, Listening wanted) throws IOException {
        boolean writes = use == Use.WRITE || use == Use.REPAIR;
        if (writes && !becomeWriter()) {
            throw new Failure("another turnlog is writing to " + root + "; stop it, or use another --data-dir");
        }
        for (Deadline deadline = Deadline.after(WAIT_FOR_BROKER); !deadline.hasPassed(); pause()) {
            if (locks.tryLock(BROKER, 1, false) != null) {
                startBroker(use, wanted);
                return;
            }
            if (!writes && !powerCut.damagedSets().isEmpty()) {
                throw new PowerCut.Damaged();
            }
            FileLock guest = writes ? null : locks.tryLock(GUESTS, 1, true);
            port = lastPort(root);
            boolean joined = guest != null && !powerCut.hasStopped() && !Ports.isFree(port);
            if (guest != null && (!joined || use != Use.READ)) {
                guest.release();
            }
            if (joined) {
                return;
            }
        }
        throw new Failure(
                "another turnlog command holds the broker of " + root + "; stop it, or start `turnlog run` before it");
    }

    private void startBroker(Use use, Listening wanted) throws IOException {
        new DiskRoom(root).requireReserve();
        if (root.toString().contains(",")) {
            throw new Failure("Kafka cannot use a folder with a comma in its path; choose another --data-dir");
        }
        powerCut.examine();
        if (use != Use.REPAIR && !powerCut.damagedSets().isEmpty()) {
            throw new PowerCut.Damaged();
        }
        port = use == Use.REPAIR ? Ports.free() : choosePort(wanted.port());
        login = wanted.asksForPassword() ? BrokerLogin.keptIn(root) : BrokerLogin.NONE;
        if (use != Use.REPAIR) {
            // A guest comes as soon as the port is taken.
            login.publish(root, port);
        }
        powerCut.beforeStart();
        broker = EmbeddedBroker.start(root.resolve("kafka"), port, login);
        if (use != Use.REPAIR) {
            DurableFile.write(root.resolve("broker-port"), port + "\n");
        }
        sweeper = new LogSweeper(root, broker.logs());
    }

    private int choosePort(@Nullable Integer wanted) throws IOException {
        if (wanted != null && !Ports.isFree(wanted)) {
            throw new Failure("port " + wanted + " is in use; choose another --broker-port");
        }
        int last = lastPort(root);
        return wanted != null ? wanted : last > 0 && Ports.isFree(last) ? last : Ports.free();
    }

    private static int lastPort(Path root) throws IOException {
        Path file = root.resolve("broker-port");
        return Files.exists(file) ? Integer.parseInt(Files.readString(file).strip()) : 0;
    }

    /** Whether this process may write. It takes the folder's one place for a writer, if that is free. */
    public boolean becomeWriter() throws IOException {
        isWriter = isWriter || locks.tryLock(WRITER, 1, false) != null;
        return isWriter;
    }

    /** The broker's address and its login. */
    public Connection connection() throws IOException {
        String address = Ports.address(port);
        return broker != null
                ? login.connection(port)
                : Connection.to(address).withKafkaSettings(loginAt(root, address));
    }

    /**
     * Removes the files of deleted topics, which may hold an erased thread. Kafka would remove them only after running
     * for a minute.
     */
    private void purgeDeletedTopics() throws IOException {
        try (DirectoryStream<Path> deleted = Files.newDirectoryStream(root.resolve("kafka"), "*-delete")) {
            for (Path log : deleted) {
                Utils.delete(log.toFile());
            }
        }
    }

    /**
     * Has the broker begin a new file for each partition, and rid the others of all that is deleted or overwritten. Returns false
     * if it was told to stop first.
     */
    public boolean sweep(Collection<TopicPartition> partitions, BooleanSupplier stop)
            throws IOException, InterruptedException {
        return LogSweeper.ask(root, partitions, () -> {
            if (broker == null && Ports.isFree(port)) {
                throw new Failure("the command that held the broker of " + root + " has stopped; run this again");
            }
            return stop.getAsBoolean();
        });
    }

    public PowerCut powerCut() {
        return powerCut;
    }

    /** It takes effect once the broker has stopped, since only then is the repair safe on the disk. */
    public void markRepaired() {
        isRepaired = true;
    }

    /** Shortens the wait for guest readers in {@link #close}, for a process that has been told to stop. */
    public void hurry() {
        waitForGuests = Duration.ofSeconds(2);
    }

    private static void pause() {
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
    }

    @Override
    public void close() throws IOException {
        Loan borrowed = loan;
        try (borrowed;
                locks) {
            if (broker != null) {
                for (Deadline deadline = Deadline.after(waitForGuests);
                        locks.tryLock(GUESTS, 1, false) == null && !deadline.hasPassed(); ) {
                    pause();
                }
                Utils.closeQuietly(sweeper, "the log sweeper");
                broker.close();
                purgeDeletedTopics();
                powerCut.afterStop();
                if (isRepaired) {
                    powerCut.markRepaired();
                }
            }
        }
    }
}
