package dev.turnlog.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Release 0.1.0, built once from the git history. */
public final class Released {
    private static final String COMMIT = "63ff633";
    public static final Path HOME = Path.of(".tools/release-0.1.0").toAbsolutePath();

    private Released() {}

    public static synchronized Launcher launcher(Path folder) throws IOException {
        if (!Files.exists(HOME.resolve("target/lib/turnlog.jar"))) {
            Files.createDirectories(HOME);
            Launcher.Running build = new Launcher(folder)
                    .with("HOME", System.getProperty("user.home"))
                    .spawn(List.of(
                            "sh",
                            "-c",
                            "git archive " + COMMIT + " | tar -xC \"$0\" && \"$0/turnlog\" --version",
                            HOME.toString()));
            assertThat(build.status()).as(build.err()).isZero();
            assertThat(build.out()).isEqualTo("turnlog 0.1.0\n");
        }
        return new Launcher(folder, HOME);
    }
}
