package dev.turnlog.cli;

import dev.turnlog.kafka.Cluster;
import dev.turnlog.kafka.StoredSettings;
import dev.turnlog.records.Redaction;
import dev.turnlog.rules.secret.Masker;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that change a set's redaction. Without any, it stays as it is. */
final class RedactOptions {
    @Option(
            names = "--redact",
            description =
                    "Mask secrets before they leave a host. It is stored with the topics, and holds for every shipper.")
    boolean redact;

    @Option(
            names = "--redact-pattern",
            paramLabel = "REGEX",
            description = "The same, with one more rule, in RE2's syntax. It repeats.")
    List<String> patterns = List.of();

    @Option(
            names = "--no-redact",
            description = "Turn that off, and forget the patterns. With the flags above, it replaces the setting.")
    boolean reset;

    void check(TargetOptions target) {
        target.valid(() -> new Masker(Redaction.NEVER.changed(reset, redact, patterns)));
    }

    void store(Cluster cluster) {
        Redaction before = cluster.masker().setting();
        Redaction after = before.changed(reset, redact, patterns);
        if (!after.equals(before)) {
            StoredSettings.store(cluster, after);
            Screen.notice(
                    after.on()
                            ? "Redaction is on. If the topics were filled without it, `turnlog secrets` shows what they still hold."
                            : "Redaction is off. Shippers send the files that they still have again, unmasked.");
        }
    }
}
