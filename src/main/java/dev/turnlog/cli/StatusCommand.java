package dev.turnlog.cli;

import dev.turnlog.ops.FleetStatus;
import dev.turnlog.ops.RedactionStatus;
import dev.turnlog.ops.StatusJson;
import dev.turnlog.read.format.JsonFormat;
import dev.turnlog.read.format.Terminal;
import dev.turnlog.records.HostRecord;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.support.Json;
import dev.turnlog.support.Times;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show what each host has shipped, the processors' lag, warnings and dead letters.",
        footer = "  turnlog status --json")
final class StatusCommand extends TopicsCommand {
    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Override
    void run() throws IOException, InterruptedException {
        try (Session session = read()) {
            FleetStatus status = FleetStatus.read(session.cluster, Instant.now());
            if (json) {
                new JsonFormat(Screen.OUT).line(StatusJson.of(status));
            } else {
                print(status);
            }
        }
    }

    private static void print(FleetStatus status) {
        Screen.print(Terminal.table(
                List.of("HOST", "STATE", ">ROLLOUTS", ">ACCEPTED", "LAST SHIPPED", "LAST SEEN", "HOMES"),
                status.hosts().stream()
                        .map(host -> List.of(
                                Terminal.line(host.heartbeat().host(), 40),
                                Json.word(host.state()),
                                Terminal.number(host.heartbeat().files()),
                                Terminal.bytes(host.acceptedBytes()),
                                Terminal.time(Times.instant(host.heartbeat().lastShippedAt())),
                                Terminal.time(Times.instant(host.heartbeat().at())),
                                Terminal.line(String.join(" ", host.heartbeat().homes()), 60)))
                        .toList()));
        Screen.print("Lag:      " + Terminal.count(status.lag(), "record")
                + (status.processors() == 0
                        ? ", and no processor is running"
                        : ", with " + Terminal.count(status.processors(), "stream thread") + " running"));
        status.totals().describe().forEach(Screen::print);
        Screen.print("Merges:   " + Terminal.counts(status.totals().modes()));
        if (status.processing().rebuildingPartitions() > 0) {
            Screen.print("Rebuild:  " + (int) (100 * status.processing().progress()) + "% done, with "
                    + Terminal.count(status.processing().rebuildingPartitions(), "partition") + " at work");
        }
        status.processing()
                .troubles()
                .forEach(trouble -> Screen.print("Trouble:  " + Terminal.line(FleetStatus.describe(trouble), 500)));
        status.erasures().describe().forEach(line -> Screen.print("Erasure:  " + line));
        RedactionStatus redaction = status.redaction();
        Screen.print("Redaction: " + (redaction.setting().on() ? "on" : "off")
                + (redaction.masks().isEmpty() ? "" : "; masks sent: " + Terminal.counts(redaction.masks())));
        status.tooOld()
                .forEach(host -> Screen.print("Too old:  the shipper on " + Terminal.line(host, 80)
                        + " may send secrets and erased threads, so upgrade it"));
        for (FleetStatus.Host host : status.hosts()) {
            HostRecord.Heartbeat beat = host.heartbeat();
            String where = "Unreadable: " + Terminal.line(beat.host(), 80) + ":";
            beat.unreadable()
                    .forEach(input -> Screen.print(where + Terminal.line(input.path() + ": " + input.cause(), 500)));
            if (beat.unreadableCount() > beat.unreadable().size()) {
                Screen.print(where + " "
                        + (beat.unreadableCount() - beat.unreadable().size()) + " more");
            }
        }
        Screen.print("Dead letters: " + Terminal.number(status.deadLetters()));
    }
}
