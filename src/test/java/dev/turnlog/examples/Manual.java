package dev.turnlog.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Released;
import dev.turnlog.testing.Wait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.awaitility.core.ThrowingRunnable;

/** Runs the commands of {@code docs/consuming.md} as they stand there. */
final class Manual {
    private Manual() {}

    /**
     * Starts the first block of commands under a heading, in the user's home. Its last line takes the shell's place unless
     * it is a pipe, so that a signal reaches the tool.
     */
    static Launcher.Running run(Launcher shell, String heading) throws IOException {
        return run(shell, heading, Path.of("docs/consuming.md"), Path.of("examples"));
    }

    /** The same by the last release's manual, with its examples. */
    static Launcher.Running runAsReleased(Launcher shell, String heading) throws IOException {
        return run(
                shell,
                heading,
                Released.SECOND.home.resolve("docs/topics.md"),
                Released.SECOND.home.resolve("examples"));
    }

    static Launcher.Running run(Launcher shell, String heading, Path examples) throws IOException {
        return run(shell, heading, Path.of("docs/consuming.md"), examples);
    }

    private static Launcher.Running run(Launcher shell, String heading, Path manual, Path examples) throws IOException {
        Matcher block = Pattern.compile("(?s)# " + Pattern.quote(heading) + "\n.*?```sh\n(.*?)\n```")
                .matcher(Files.readString(manual));
        assertThat(block.find()).as(heading).isTrue();
        String script = """
                cd "$HOME"
                ln -sfn "$1" examples
                export PATH="$0:$0/.tools/examples/bin:$0/src/test/connect-worker:$PATH"
                """ + block.group(1).replaceFirst("(?m)^(?=[^|\n]+\\z)", "exec ");
        return shell.spawn(List.of(
                "bash",
                "-eo",
                "pipefail",
                "-c",
                script,
                Path.of("").toAbsolutePath().toString(),
                examples.toAbsolutePath().toString()));
    }

    /** Waits for what a tool should bring about, and fails with the tool's own words if it ends first. */
    static void await(Launcher.Running tool, ThrowingRunnable assertion) {
        Wait.untilAsserted(() -> {
            if (!tool.process().isAlive()) {
                throw new IllegalStateException("the tool has ended: " + tool.out() + tool.err());
            }
            assertion.run();
        });
    }
}
