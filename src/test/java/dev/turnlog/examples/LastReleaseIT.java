package dev.turnlog.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Brokers;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Released;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A running set of release 0.2.0 is upgraded by the changelog's steps, while that release's own examples read it. */
@Tag("examples")
class LastReleaseIT {
    @Test
    void itsExamplesGoOnUnchanged(@TempDir Path folder) throws Exception {
        Path home = folder.resolve("codex-home");
        Script rollout =
                Script.legacy(1).line("turn_context", "{'model':'large'}").turns("before");
        rollout.write(home);
        Path examples = Released.SECOND.home.resolve("examples");
        try (var broker = new Brokers(folder, 1, "PLAINTEXT", "")) {
            broker.connect(Map.of()).close();
            Launcher released = Released.SECOND.launcher(folder);
            Launcher current = new Launcher(folder)
                    .with("KAFKA", broker.address())
                    .with("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1");
            Stream.of(released, current).forEach(each -> each.with("TURNLOG_BOOTSTRAP_SERVERS", broker.address()));
            try (var oldProcessor = released.start("process").awaitErr("Processing");
                    var oldShipper =
                            released.start("ship", "--codex-home", home, "--data-dir", folder.resolve("ship"))) {
                Wait.until(() -> released.ok("export").out().contains("BEFORE"));
                try (var trigger = Manual.runAsReleased(current, "A trigger in Python")
                                .awaitErr("Waiting for turns");
                        var flink = Manual.runAsReleased(current, "Tokens by model, in Flink SQL");
                        var node = current.spawn(List.of("node", examples + "/node/consume.mjs", broker.address()));
                        var server = current.start("serve", "--port", 0, "--data-dir", folder.resolve("serve"))
                                .awaitErr("http://")) {
                    rollout.start().user("across").call("c", "make").append(home);
                    Wait.until(() -> released.ok("export").out().contains("across"));
                    assertThat(oldProcessor.stop()).isZero();
                    try (var processor = current.start("process").awaitErr("Processing")) {
                        rollout.result("c", "made")
                                .say("ACROSS")
                                .tokens(100)
                                .complete()
                                .append(home);
                        Manual.await(trigger, () -> assertThat(trigger.out()).contains("t2"));
                        assertThat(oldShipper.stop()).isZero();
                        rollout.turns("after").append(home);
                        current.ok("ship", "--once", "--codex-home", home, "--data-dir", folder.resolve("ship"));

                        Manual.await(
                                trigger,
                                () -> assertThat(trigger.out().lines())
                                        .containsExactly(rollout.id + " t2 completed", rollout.id + " t3 completed"));
                        Manual.await(flink, () -> assertThat(flink.out()).contains("[large, 300, 150, 30,"));
                        Manual.await(node, () -> assertThat(node.out()).contains("ACROSS", "AFTER"));
                        Manual.await(
                                server,
                                () -> assertThat(current.ok("export", "--notes", "--data-dir", folder.resolve("serve"))
                                                .export())
                                        .isEqualTo(Rules.ofHome(home)));
                        Launcher.Running questions = Manual.runAsReleased(current, "Five questions, in DuckDB");
                        assertThat(questions.status()).as(questions.err()).isZero();
                        assertThat(questions.out()).contains("300");
                        Launcher.Running tour = current.spawn(List.of(
                                "java",
                                "-cp",
                                Path.of("target/lib").toAbsolutePath() + "/*",
                                examples + "/library/src/main/java/example/Tour.java",
                                broker.address()));
                        assertThat(tour.status()).as(tour.err()).isZero();
                        assertThat(tour.out()).contains("assistant: It is on.");
                        assertThat(processor.stop()).isZero();
                    }
                }
            }
        }
    }
}
