package dev.turnlog.read.usage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.history.ReplyPattern;
import dev.turnlog.model.Table;
import dev.turnlog.model.Usage;
import dev.turnlog.model.UsageRow;
import dev.turnlog.read.cost.Prices;
import dev.turnlog.read.offline.OfflineHistory;
import dev.turnlog.read.query.ListedThread;
import dev.turnlog.support.Json;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageReportTest {
    private static final Prices PRICES = Prices.listed();

    /** On gpt-5.5, a request of 100,000 input tokens costs $0.575, and $1.4375 with priority. One of 300,000 costs $3. */
    private final Script longLived = Script.legacy(1);

    UsageReportTest() {
        spend(longLived, "2026-01-31T23:40:00Z", "'model':'gpt-5.5'", 100_000);
        spend(longLived, "2026-02-01T10:05:00Z", "'model':'gpt-5.5'", 300_000);
        spend(longLived, "2026-02-02T10:20:00Z", "'model':'gpt-5.5','service_tier':'priority'", 100_000);
        spend(longLived, "2026-02-03T10:00:00Z", "'model':'new','service_tier':null", 200);
    }

    private static Script spend(Script script, String time, String settings, long input) {
        script.now = Instant.parse(time);
        return script.start()
                .line("turn_context", "{" + settings + "}")
                .user("=Go")
                .say("Done")
                .tokens(input)
                .complete();
    }

    private static UsageQuery by(String keys) {
        return UsageQuery.parse(List.of(keys), null, null, null);
    }

    private static UsageReport report(UsageQuery query, Predicate<UsageRow> readable, Script... scripts) {
        var report = new UsageReport(query, PRICES);
        for (Script script : scripts) {
            Output output = Rules.run(script, null, "");
            ListedThread thread = output.read(script.id, ListedThread::of).orElseThrow();
            output.rows(Table.USAGE).stream().filter(readable).forEach(row -> report.add(thread, row));
            report.finish(thread);
        }
        return report;
    }

    private static UsageReport report(UsageQuery query, Script... scripts) {
        return report(query, row -> true, scripts);
    }

    private static List<String> inputs(UsageReport report) {
        return report.rows().stream()
                .map(row -> String.join(" ", row.values()) + " "
                        + row.spent().usage().inputTokens())
                .toList();
    }

    @Test
    void theTableNamesItsZoneAndNeverShowsUnpricedTokensAsFree() {
        var format = new UsageFormat(report(by("day,model"), longLived));
        assertThat(format.table()).isEqualTo("""
                DAY (UTC)   MODEL      INPUT  OF IT CACHED  OUTPUT    ESTIMATED COST
                2026-01-31  gpt-5.5  100,000        50,000  10,000             $0.58
                2026-02-01  gpt-5.5  300,000       150,000  30,000             $3.00
                2026-02-02  gpt-5.5  100,000        50,000  10,000             $1.44
                2026-02-03  new          200           100      20          unpriced
                total                500,200       250,100  50,020  $5.01 + unpriced""");
        assertThat(format.notes()).last().asString().contains("220 tokens with no price, of new.");
    }

    @Test
    void csvAndJsonOpenWithTheReleasedFields() {
        var format = new UsageFormat(report(by("model"), longLived));
        assertThat(format.csv())
                .containsExactly(
                        "\"model\",\"inputTokens\",\"cachedInputTokens\",\"outputTokens\",\"estimatedCostUsd\",\"unpricedTokens\"",
                        "\"gpt-5.5\",500000,250000,50000,5.012500,0",
                        "\"new\",200,100,20,,220");
        assertThat(format.json().map(Json::text)).last().isEqualTo("""
                {"key":"new","inputTokens":200,"cachedInputTokens":100,"outputTokens":20,\
                "estimatedCostUsd":null,"unpricedTokens":220,"keys":{"model":"new"}}""");
        assertThat(new UsageFormat(report(by("thread"), longLived)).csv())
                .last()
                .asString()
                .endsWith(",5.012500,220,\"'=Go\"");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            day   | 2026-02-03        |                      |                   | 2026-02-03 200
            day   |                   | 2026-02-01           |                   | 2026-01-31 100000
            day   | 2026-02-01        | 2026-02-02           | asia/kathmandu    | 2026-02-01 400000
            day   | 2026-02-02T10:29  | 2026-02-03T10:14     |                   | 2026-02-02 100000
            day   | 2026-02-02T10:30Z |                      | -08:00            | 2026-02-03 200
            week  |                   |                      |                   | 2026-01-26 400000, 2026-02-02 100200
            week  |                   |                      | Pacific/Pago_Pago | 2026-01-26 500000, 2026-02-02 200
            month |                   |                      |                   | 2026-01 100000, 2026-02 400200
            month |                   |                      | Europe/Berlin     | 2026-02 500200
            """)
    void spendingIsChosenAndGroupedByItsOwnTime(String key, String from, String to, String zone, String rows) {
        assertThat(inputs(report(UsageQuery.parse(List.of(key), from, to, zone), longLived)))
                .containsExactly(rows.split(", "));
    }

    private static Script[] threads(String... headers) {
        return IntStream.range(0, headers.length)
                .mapToObj(i -> new Script(Script.id(i), false, headers[i].replace("\\", "\\\\")).turns("a"))
                .toArray(Script[]::new);
    }

    @Test
    void aWindowsFolderIsOneRowHoweverItIsSpelt() {
        Script[] threads = threads(Stream.of(
                        "c:\\work\\app",
                        "C:/Work/App/",
                        "\\\\?\\C:\\Work\\App",
                        "C:\\Work\\\\x\\..\\App",
                        "\\\\nas\\Share\\a",
                        "\\\\?\\UNC\\NAS\\share\\a\\",
                        "/work/App",
                        "/work/app")
                .map("{'cwd':'%s'}"::formatted)
                .toArray(String[]::new));
        assertThat(inputs(report(by("folder"), threads)))
                .containsExactly("/work/App 100", "/work/app 100", "C:\\Work\\App 400", "\\\\NAS\\share\\a 200");
    }

    @Test
    void aRepositoryIsOneRowHoweverItWasCloned() {
        Script[] threads = threads(Stream.of(
                        "https://git.example/acme/shop",
                        "git@git.example:acme/shop.git",
                        "ssh://git@git.example:22/acme/shop.git",
                        "https://git.example/acme/other",
                        "")
                .map("{'git':{'repository_url':'%s'}}"::formatted)
                .toArray(String[]::new));
        assertThat(inputs(report(by("repository"), threads)))
                .hasSize(3)
                .contains("(unknown) 100", "https://git.example/acme/other 100")
                .anyMatch(row -> row.endsWith("acme/shop.git 300"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"2026-02-02T00:00:00Z", "2027-01-01T00:00:00Z"})
    void spendingWithNoRowsIsCountedByDayAndSaidToBe(String firstRow) {
        Predicate<UsageRow> readable = row -> row.periodStart().isAfter(Instant.parse(firstRow));
        UsageReport report = report(by("day,model"), readable, longLived);
        assertThat(inputs(report)).isEqualTo(inputs(report(by("day,model"), longLived)));
        assertThat(new UsageFormat(report).notes()).last().asString().contains("lacks spending of 1 thread,");
        assertThat(inputs(report(
                        UsageQuery.parse(List.of(), "2026-02-01T18:00", "2026-02-02", "America/Denver"),
                        readable,
                        longLived)))
                .containsExactly("2026-02-01 300000");
    }

    @Test
    void inRealFilesTheRowsCoverEveryThreadAndEachGroupingHasTheSameTotal() throws IOException {
        List<UsageReport> reports = Stream.of(UsageKey.Kind.values())
                .map(key -> new UsageReport(by(key == UsageKey.Kind.LABEL ? "label:team" : key.name()), PRICES))
                .toList();
        var usages = new ArrayList<Usage>();
        try (Stream<Path> paths = Files.walk(Path.of("src/test/resources/corpus/codex"))) {
            paths.filter(path -> path.endsWith("codex-home")).forEach(home -> {
                var files = new OfflineHistory(ReplyPattern.NONE, notice -> {});
                files.addAll(Rules.folders(List.of(home.toString()), List.of()));
                List.copyOf(files.threadIds())
                        .forEach(id -> files.read(id, Table.ALL, conversation -> {
                            var thread = ListedThread.of(conversation);
                            for (UsageReport report : reports) {
                                conversation.rows(Table.USAGE).forEach(row -> report.add(thread, row));
                                report.finish(thread);
                            }
                            return usages.add(thread.thread().usage());
                        }));
            });
        }
        assertThat(reports).allSatisfy(report -> {
            assertThat(report.total().usage()).isEqualTo(usages.stream().reduce(Usage.NONE, Usage::plus));
            assertThat(report.total().estimate())
                    .isPositive()
                    .isEqualTo(reports.get(0).total().estimate());
            assertThat(report.threadsWithoutRows()).isZero();
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            day,year |                  |                  |           | usage cannot be grouped by 'year': the keys are day, week
            day      |                  |                  | Mars/Base | there is no time zone 'Mars/Base'
            day      | 2026-02-30       |                  |           | '2026-02-30' is no time to count from
            day      |                  | Monday           |           | 'Monday' is no time to count to
            day      | 2026-02-02       | 2026-02-01       |           | the window ends at 2026-02-01T00:00:00Z, before it starts
            day      | 2026-02-02       | 2026-02-02       |           | the window starts and ends at 2026-02-02T00:00:00Z
            day      | 2026-02-02T10:01 | 2026-02-02T10:14 |           | the window starts and ends at 2026-02-02T10:00:00Z
            """)
    void aWrongQueryGetsOneLine(String keys, String from, String to, String zone, String line) {
        assertThatThrownBy(() -> UsageQuery.parse(List.of(keys), from, to, zone))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageStartingWith(line);
    }
}
