package dev.turnlog.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.ingest.direct.KafkaUplink;
import dev.turnlog.ingest.ship.OnDemandShipper;
import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.RecordSender;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.model.Connection;
import dev.turnlog.model.Failure;
import dev.turnlog.support.Json;
import dev.turnlog.transcript.codex.CodexFormat;
import dev.turnlog.transcript.codex.CodexLayout;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A running Codex process, which any number of {@link CodexThread}s share. */
public final class Codex implements AutoCloseable {
    private static final int SHIP_MILLIS = 50;

    final AppServer server;
    final ThreadStore store;
    final Map<String, ThreadWatch> threads = new ConcurrentHashMap<>();
    final Set<Path> rollouts = ConcurrentHashMap.newKeySet();
    private final @Nullable OnDemandShipper shipper;
    private final Deque<AutoCloseable> owned = new ArrayDeque<>();

    /**
     * How to run Codex.
     *
     * @param binary the executable's path, or a name to look up on the PATH
     * @param home the folder in which Codex keeps its data, passed as {@code CODEX_HOME}
     * @param environment all the other environment variables of the process
     * @param kafka where to ship its rollouts as they grow, or null to ship nothing and read threads from the files
     */
    public record Setup(
            String binary,
            Path home,
            Map<String, String> environment,
            @Nullable Connection kafka) {
        public Setup {
            home = home.toAbsolutePath().normalize();
            environment = Map.copyOf(environment);
        }

        /** Runs {@code codex} with this process's variables. */
        public static Setup of(Path home, @Nullable Connection kafka) {
            return new Setup("codex", home, System.getenv(), kafka);
        }

        /** Leaves out the variables, which may hold secrets. */
        @Override
        public String toString() {
            return binary + " in " + home;
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The timer runs until it is shut down.
    private Codex(Setup setup) {
        var environment = new HashMap<>(setup.environment());
        environment.put("CODEX_HOME", setup.home().toString());
        try {
            server = own(AppServer.start(setup.binary(), environment, new Router()));
            store = own(setup.kafka() == null ? ThreadStore.files(setup.home()) : ThreadStore.kafka(setup.kafka()));
            Cluster cluster = setup.kafka() == null ? null : own(Cluster.connect(setup.kafka()));
            if (cluster != null) {
                new TopicSetup(cluster, TopicSetup.Layout.ANY).ensure(KafkaUplink.TOPICS);
            }
            shipper = cluster == null ? null : shipperFor(cluster, setup.home());
        } catch (RuntimeException e) {
            closeOwned();
            throw e;
        }
        if (shipper != null) {
            ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
            owned.push(timer::shutdown);
            timer.scheduleWithFixedDelay(
                    () -> rollouts.forEach(this::shipOrWait), SHIP_MILLIS, SHIP_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private OnDemandShipper shipperFor(Cluster cluster, Path home) {
        RecordSender sender = own(new RecordSender(cluster, false).followingSettings());
        return own(
                new OnDemandShipper(() -> new KafkaUplink(cluster, sender.withOwnFailures()), CodexFormat.home(home)));
    }

    /**
     * Starts {@code codex app-server}.
     *
     * @throws Failure if Codex is missing, too old or does not start, or the cluster does not answer. Nothing is left
     *     running.
     */
    public static Codex start(Setup setup) {
        return new Codex(setup);
    }

    private <T extends AutoCloseable> T own(T resource) {
        owned.push(resource);
        return resource;
    }

    public long pid() {
        return server.pid();
    }

    void ship(Path rollout) {
        if (shipper != null) {
            QueuedStore.runOnStorage(() -> shipper.ship(rollout));
        }
    }

    private void shipOrWait(Path rollout) {
        try {
            ship(rollout);
        } catch (Failure outage) {
            // The next round tries again, and a call that needs the store reports it.
            System.getLogger(Codex.class.getName()).log(System.Logger.Level.WARNING, "cannot ship " + rollout, outage);
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
        }
    }

    void shipTitle(String threadId) {
        if (shipper != null) {
            QueuedStore.runOnStorage(() -> shipper.shipTitle(CodexLayout.TITLES, threadId));
        }
    }

    /** Ends Codex, and ships what it has written. */
    @Override
    public void close() {
        try {
            server.close();
            rollouts.forEach(this::ship);
        } finally {
            rollouts.clear();
            closeOwned();
        }
    }

    private void closeOwned() {
        while (!owned.isEmpty()) {
            org.apache.kafka.common.utils.Utils.closeQuietly(owned.pop(), "a part of Codex's handle");
        }
    }

    private final class Router implements AppServer.Listener {
        @Override
        public void message(JsonNode message) {
            JsonNode params = message.path("params");
            String threadId = params.path("threadId")
                    .asText(params.path("thread").path("id").asText());
            ThreadWatch thread = threads.get(threadId);
            if (message.has("id")
                    && (thread == null || !message.path("method").asText().endsWith("/requestApproval"))) {
                // Refuse any request that no handle will answer, since Codex would otherwise block its turn for ever.
                server.send(Json.object()
                        .<ObjectNode>set("id", message.path("id"))
                        .set(
                                "error",
                                Json.object().put("code", -32601).put("message", "this client does not answer that")));
            }
            (thread != null ? List.of(thread) : threadId.isEmpty() ? threads.values() : List.<ThreadWatch>of())
                    .forEach(each -> each.message(message));
        }

        @Override
        public void died(Failure cause) {
            threads.values().forEach(thread -> thread.died(cause));
        }
    }
}
