package dev.turnlog.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The earlier releases, each built once from the git history. */
public enum Released {
    FIRST("0.1.0", "63ff633"),
    SECOND("0.2.0", "297e2da");

    public final Path home;
    public final String version;
    private final String commit;

    Released(String version, String commit) {
        this.home = Path.of(".tools/release-" + version).toAbsolutePath();
        this.version = version;
        this.commit = commit;
    }

    public synchronized Launcher launcher(Path folder) throws IOException {
        if (!Files.exists(home.resolve("target/lib/turnlog.jar"))) {
            Files.createDirectories(home);
            Launcher.Running build = new Launcher(folder)
                    .with("HOME", System.getProperty("user.home"))
                    .spawn(List.of(
                            "sh",
                            "-c",
                            "git archive " + commit + " | tar -xC \"$0\" && \"$0/turnlog\" --version",
                            home.toString()));
            assertThat(build.status()).as(build.err()).isZero();
            assertThat(build.out()).isEqualTo("turnlog " + version + "\n");
        }
        return new Launcher(folder, home);
    }
}
