package dev.turnlog.runtime;

import dev.turnlog.model.Connection;
import dev.turnlog.read.search.CacheFolder;
import dev.turnlog.runtime.broker.DataFolder;
import dev.turnlog.runtime.broker.StoppedBroker;
import dev.turnlog.runtime.console.Logs;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.DataRoot;
import dev.turnlog.support.Scratch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Where a command's topics and files are.
 *
 * @param root the data folder. On a cluster it holds only logs, stores and caches.
 * @param connection it has no address if the broker is embedded
 */
public record Target(Path root, Connection connection, boolean isEmbedded, DataFolder.Listening listening) {
    private static final AtomicBoolean WARNED = new AtomicBoolean();

    /** A patient session waits for a cluster that is down. With the embedded broker, a reader needs the data folder to exist. */
    public Session open(DataFolder.Use use, boolean patient) throws IOException, InterruptedException {
        prepare(use);
        if (!isEmbedded) {
            return Session.remote(root, connection, patient);
        }
        Session session = Session.embedded(root, use, listening, connection);
        if (!listening.asksForPassword() && session.runsBroker()) {
            warnOfNoLogin();
        }
        return session;
    }

    public Session read() throws IOException, InterruptedException {
        return open(DataFolder.Use.READ, false);
    }

    public static void warnOfNoLogin() {
        if (!WARNED.getAndSet(true)) {
            Screen.notice("with --no-login, every user of this machine can read all that turnlog holds");
        }
    }

    public void prepare(DataFolder.Use use) throws IOException {
        DataRoot.prepare(root, use == DataFolder.Use.WRITE || !isEmbedded);
        Scratch.keepIn(root);
        Logs.toFolder(root.resolve("logs"));
    }

    public CacheFolder cacheFolder() {
        return CacheFolder.of(root, connection.topicPrefix());
    }

    /** Where the broker is, if one runs. */
    public String address() throws IOException {
        return isEmbedded ? DataFolder.lastAddress(root) : connection.bootstrapServers();
    }

    /** The version of the set's output, if that is in the files of an embedded broker that has stopped. */
    public Optional<String> stoppedVersion() throws IOException {
        return isEmbedded ? StoppedBroker.versionOf(root, connection.topicPrefix()) : Optional.empty();
    }
}
