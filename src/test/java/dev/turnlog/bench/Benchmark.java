package dev.turnlog.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Released;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.common.utils.Utils;

/** Measures every figure in docs/performance.md. */
public final class Benchmark {
    /** The other sections are for looking into one thing. */
    private static final List<String> PUBLISHED =
            List.of("backfill", "backup", "fleet", "idle", "senders", "gateway", "server", "commands", "year");

    private Benchmark() {}

    private interface Section {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        var words = new ArrayList<>(List.of(args));
        if (words.equals(List.of("--build-last-release"))) {
            Released.SECOND.launcher(Files.createTempDirectory(Path.of("target"), "release"));
            return;
        }
        Function<String, String> option = name -> words.contains(name) ? words.remove(words.indexOf(name) + 1) : null;
        String codex = option.apply("--codex");
        String givenHome = option.apply("--home");
        words.removeAll(List.of("--codex", "--home"));
        Path work = Files.createTempDirectory(Path.of("target"), "bench").toAbsolutePath();
        try {
            Path home = givenHome == null
                    ? work.resolve("fleet")
                    : Path.of(givenHome).toAbsolutePath();
            if (givenHome == null) {
                new Generator().home(home, 1_000_000_000, 0, 0);
            }
            Map<String, Section> sections = sections(work, home, codex);
            assertThat(words).as("the sections").allMatch(sections::containsKey);
            for (String name : words.isEmpty() ? PUBLISHED : words) {
                sections.get(name).run();
            }
        } finally {
            Utils.delete(work.toFile());
        }
        System.exit(0);
    }

    private static Map<String, Section> sections(Path work, Path home, String codex) throws IOException {
        var whole = new BackfillBenchmarks(work, home);
        var live = new LiveBenchmarks(work, home);
        var reading = new ReadingBenchmarks(work, home);
        var sections = new LinkedHashMap<String, Section>();
        sections.put("backfill", whole::backfill);
        sections.put("detail", () -> whole.backfillInDetail(codex));
        sections.put("claude", whole::claude);
        sections.put("redact", whole::redact);
        sections.put("scaling", whole::scaling);
        sections.put("backup", whole::backup);
        sections.put("erase", whole::erase);
        sections.put("beside", live::besideOtherWork);
        sections.put("year", new YearBenchmark(work, home)::run);
        sections.put("fleet", live::fleet);
        var gateway = new GatewayBenchmarks(work, home);
        sections.put("senders", gateway::senders);
        sections.put("gateway", gateway::backfill);
        sections.put("cluster", new ClusterBenchmark(work, home)::run);
        sections.put("snapshot", new SnapshotBenchmark(work, home)::run);
        sections.put("idle", live::idle);
        sections.put("server", reading::server);
        sections.put("commands", reading::commands);
        return sections;
    }
}
