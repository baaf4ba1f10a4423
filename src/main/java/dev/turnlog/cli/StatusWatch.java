package dev.turnlog.cli;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.SetStatus;
import dev.turnlog.model.Failure;
import dev.turnlog.ops.FleetStatus;
import dev.turnlog.records.StatusRecord;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.Daemons;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;

/** Shows rebuilds and troubled threads while a command runs. It reads on its own thread, so an outage holds nothing up. */
final class StatusWatch implements AutoCloseable {
    private static final Duration BUSY = Duration.ofMillis(250);
    private static final Duration IDLE = Duration.ofSeconds(5);

    private final Thread thread;

    StatusWatch(Cluster cluster) {
        thread = Daemons.start("status", () -> watch(cluster));
    }

    private static void watch(Cluster cluster) {
        var display = new RebuildDisplay();
        List<StatusRecord.ThreadTrouble> told = List.of();
        try (var reader = new SetStatus.Reader(cluster)) {
            while (true) {
                try {
                    SetStatus status = reader.read();
                    display.accept(status);
                    Set<StatusRecord.ThreadTrouble> known = Set.copyOf(told);
                    status.troubles().stream()
                            .filter(trouble -> !known.contains(trouble))
                            .forEach(trouble -> Screen.notice(FleetStatus.describe(trouble)));
                    told = status.troubles();
                    Thread.sleep((status.rebuildingPartitions() > 0 ? BUSY : IDLE).toMillis());
                } catch (RetriableException | Failure outage) {
                    // The health check reports a broker that is away.
                    Thread.sleep(IDLE.toMillis());
                }
            }
        } catch (InterruptedException | InterruptException closed) {
            // The command is ending.
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
