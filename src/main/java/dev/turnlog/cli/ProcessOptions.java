package dev.turnlog.cli;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.history.ReplyPattern;
import dev.turnlog.kafka.TopicSetup;
import dev.turnlog.ops.AuditLog;
import dev.turnlog.runtime.Session;
import dev.turnlog.runtime.console.Screen;
import dev.turnlog.runtime.processor.Processing;
import dev.turnlog.runtime.processor.StreamsRunner;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of a processor. */
final class ProcessOptions {
    @Mixin
    LayoutOptions layout = new LayoutOptions();

    @Option(
            names = "--standby-replicas",
            paramLabel = "N",
            description = "Warm copies of each store on other processors. Default: 0.")
    int standbyReplicas;

    @Option(
            names = "--reply-pattern",
            paramLabel = "REGEX",
            description =
                    "User input that matches is a reply from another conversation. It needs a named group for the request id, and is stored with the topics.")
    @Nullable
    String replyPattern;

    @Option(
            names = "--audit-retention",
            paramLabel = "AGE",
            description =
                    "How long the audit is kept, such as 90d, or forever. It is stored with the topic. Default: 400d at first.")
    @Nullable
    String auditRetention;

    @Mixin
    RedactOptions redaction = new RedactOptions();

    /** Whether this start has stored the rules for secrets. */
    boolean hasNewMasking;

    /** Refuses a wrong call before anything is started. */
    void check(TargetOptions target) {
        layout.layout(target);
        redaction.check(target);
        target.require(
                auditRetention == null || auditRetention.matches("forever|[1-9]\\d{0,4}d"),
                "--audit-retention is a number of days, such as 90d, or forever");
        target.require(standbyReplicas >= 0, "--standby-replicas cannot be negative");
        target.valid(() -> ReplyPattern.of(requireNonNullElse(replyPattern, "")));
    }

    /** Prepares the topics. */
    Processing open(TargetOptions target, Session session, boolean live) throws IOException {
        new TopicSetup(session.cluster, layout.layout(target), Screen::notice).prepare(replyPattern);
        if (auditRetention != null) {
            AuditLog.retain(
                    session.cluster,
                    auditRetention.equals("forever")
                            ? "-1"
                            : Long.toString(Duration.parse("P" + auditRetention).toMillis()));
        }
        hasNewMasking |= redaction.store(session.cluster);
        return session.processing(session.cluster, options(session, session.becomeOnlyWriter(), live));
    }

    StreamsRunner.Options options(Session session, boolean alone, boolean live) {
        return new StreamsRunner.Options(
                session.root.resolve("state"), alone, live, standbyReplicas, layout.replication);
    }
}
