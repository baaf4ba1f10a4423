package dev.turnlog.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.engine.publish.Origins;
import dev.turnlog.engine.store.MemoryStore;
import dev.turnlog.engine.thread.OpenThreads;
import dev.turnlog.engine.thread.ThreadMemory;
import dev.turnlog.model.MessageRow;
import dev.turnlog.model.Source;
import dev.turnlog.model.Table;
import dev.turnlog.model.ThreadKind;
import dev.turnlog.model.ThreadRow;
import dev.turnlog.model.UsageRow;
import dev.turnlog.read.format.WholeRows;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Topic;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.FolderPaths;
import dev.turnlog.support.Json;
import dev.turnlog.testing.Output;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Saved;
import dev.turnlog.testing.Script;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows of threads, messages and usage, and the schemas of all tables. */
class OtherRowsTest {
    private static ThreadRow thread(String header) {
        return Rules.run(new Script(Script.id(1), false, header).turns("a"), null, "")
                .rows(Table.THREADS)
                .get(0);
    }

    @ParameterizedTest
    @CsvSource({
        "https://me:hunter2@example.com/a/b.git, https://example.com/a/b.git",
        "https://me:p@ss/w@example.com/a.git, https://example.com/a.git",
        "https://token@example.com:8443/a@b.git, https://example.com:8443/a@b.git",
        "ssh://example.com:22/a@b.git, ssh://example.com:22/a@b.git",
        "git@example.com:a/b.git, example.com:a/b.git",
        "/srv/git/a@b, /srv/git/a@b"
    })
    void aRepositoryHasNoUserNameOrPassword(String url, String shown) {
        assertThat(thread("{'git':{'repository_url':'%s'}}".formatted(url)).repository())
                .isEqualTo(shown);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'source':'cli'} | USER
            {'thread_source':'automation'} | AUTOMATION
            {'source':{'subagent':'review'}} | REVIEW
            {'source':{'subagent':{'thread_spawn':{'depth':1}}}} | SUBAGENT
            {'source':{'subagent':{'other':'guardian'}}} | INTERNAL
            {'source':{'internal':'memory_consolidation'}} | INTERNAL
            {'git':'nonsense','originator':7} | USER
            """)
    void theHeaderGivesTheKind(String header, ThreadKind kind) {
        assertThat(thread(header).kind()).isEqualTo(kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"C:\\Work\\app", "c:\\Work\\app\\", "\\\\?\\c:\\Work\\app", "c:/Work/app"})
    void aWindowsFolderHasOneSpelling(String folder) {
        assertThat(thread(Script.json("{}").put("cwd", folder).toString()).folder())
                .isEqualTo("C:\\Work\\app");
        assertThat(FolderPaths.resolve(folder, "src/../a.js")).isEqualTo("C:\\Work\\app\\a.js");
    }

    @Test
    void aTitleAndAnErrorTooLongForTheHeadAreCut() {
        Script rollout =
                Script.legacy(1).start().user("a").event("{'type':'error','message':'%s'}".formatted("e".repeat(9000)));
        ThreadRow row = Rules.run(
                        rollout, Saved.of(rollout, "a").with("{'title':'%s'}".formatted("t".repeat(9000))), "")
                .rows(Table.THREADS)
                .get(0);

        assertThat(row.title()).isEqualTo("t".repeat(500) + "…" + "t".repeat(499));
        assertThat(row.error()).isEqualTo("e".repeat(500) + "…" + "e".repeat(499));
    }

    @Test
    void aSavedMessageReplacesItsLiveRowWithNoTombstone() {
        Script rollout = Script.legacy(1).turns("a");
        Output output = Rules.run(
                "", Ranges.of(rollout).whole(), Saved.of(rollout, "a", "A").chunks(1));

        assertThat(output.rows(Table.MESSAGES)).hasSize(2).allMatch(row -> row.source() == Source.SNAPSHOT);
        assertThat(output.sent)
                .filteredOn(sent -> sent.topic() == Topic.MESSAGES)
                .hasSize(4)
                .allMatch(sent -> sent.size() > 0);
        assertThat(output.sent)
                .filteredOn(sent -> sent.topic() == Topic.TURNS || sent.topic() == Topic.USAGE)
                .hasSize(2);
    }

    @Test
    void aLongTextKeepsBothEndsAlsoWhenItsLastFragmentIsTakenBack() {
        String prompt = "p".repeat(Excerpt.MESSAGE_CHARS);
        Script rollout = Script.legacy(1)
                .start()
                .user(prompt)
                .say("first")
                .say("x".repeat(70_000))
                .say("last")
                .item("assistant", "s".repeat(40_000))
                .line("compacted", "{'message':'Summary'}");
        for (Saved snapshot :
                Arrays.asList(null, Saved.of(rollout, prompt, "first\n\n" + "x".repeat(70_000) + "\n\nlast"))) {
            Output output = Rules.run(rollout, snapshot, "");

            List<MessageRow> rows = output.rows(Table.MESSAGES).stream()
                    .sorted(Comparator.comparing(MessageRow::sortKey))
                    .toList();
            assertThat(rows.get(0).text()).isEqualTo(prompt);
            assertThat(rows.get(1).text())
                    .hasSize(Excerpt.MESSAGE_CHARS)
                    .startsWith("first")
                    .contains("x…x")
                    .endsWith("last");
            assertThat(output.read(
                            rollout.id,
                            thread -> WholeRows.of(thread, Table.MESSAGES)
                                    .map(row -> row.path("text").asText().length())
                                    .toList()))
                    .hasValueSatisfying(lengths -> assertThat(lengths).containsOnly(Excerpt.MESSAGE_CHARS, 70_013));
        }
    }

    @Test
    void usageIsByQuarterOfAnHourModelTierAndContext() {
        Script rollout = Script.legacy(1)
                .start()
                .user("a")
                .tokens(10)
                .line("turn_context", "{'model':'m'}")
                .tokens(272_000)
                .tokens(272_001)
                .event("{'type':'thread_settings_applied','thread_settings':{'service_tier':'flex'}}");
        rollout.now = Instant.parse("2026-01-02T03:14:59.800Z");
        rollout.tokens(20)
                .tokens(30)
                .complete()
                .start()
                .line(
                        "token_usage_record",
                        "{'model':'n','usage':{'input_tokens':40,'cache_write_input_tokens':4,'output_tokens':9,'reasoning_output_tokens':5}}");

        List<UsageRow> rows = Rules.run(rollout, null, "").rows(Table.USAGE);

        assertThat(rows)
                .extracting(row -> row.key().substring(48) + " " + row.inputTokens())
                .containsExactly(
                        "03:00:00.000Z/m/default/false 272000",
                        "03:00:00.000Z/m/default/true 272001",
                        "03:00:00.000Z/m/flex/false 20",
                        "03:00:00.000Z/unknown/default/false 10",
                        "03:15:00.000Z/m/flex/false 30",
                        "03:15:00.000Z/n/flex/false 40");
        assertThat(rows.get(5))
                .extracting(UsageRow::requestCount, UsageRow::cacheWriteTokens, UsageRow::reasoningTokens)
                .containsExactly(1L, 4L, 5L);
    }

    static List<Table<?>> tables() {
        return Table.ALL;
    }

    @ParameterizedTest
    @MethodSource("tables")
    void theSchemaDescribesEachColumnAsItIsWritten(Table<?> table) throws IOException {
        JsonNode schema = Script.JSON.readTree(new File("schemas/tables/" + table + ".schema.json"));
        List<String> columns = RowCodec.columnNames(table);
        assertThat(schema.path("properties").fieldNames()).toIterable().containsExactlyElementsOf(columns);
        // A row that an earlier release wrote lacks the later columns until its thread is rebuilt, and a sink must take
        // it.
        int required = schema.path("required").size();
        assertThat(schema.path("required"))
                .extracting(JsonNode::asText)
                .containsExactlyElementsOf(columns.subList(0, required));
        for (int i = 0; i < columns.size(); i++) {
            RecordComponent component = table.rowType().getRecordComponents()[i];
            JsonNode column = schema.path("properties").path(columns.get(i));
            String type = Map.of("long", "integer", "double", "number", "boolean", "boolean", "list", "array")
                    .getOrDefault(component.getType().getSimpleName().toLowerCase(Locale.ROOT), "string");
            boolean nullable = i >= required
                    || component.getAnnotatedType().isAnnotationPresent(org.jspecify.annotations.Nullable.class);
            assertThat(Json.text(column.path("type")))
                    .as(columns.get(i))
                    .isEqualTo(nullable ? "[\"" + type + "\",\"null\"]" : type);
            assertThat(column.has("format")).isEqualTo(component.getType() == Instant.class);
            assertThat(column.has("enum")).isEqualTo(component.getType().isEnum());
            assertThat(column.path("description").asText()).endsWith(".");
        }

        Script rollout =
                Script.legacy(1).start().user("a").tool("c\0", "x").tokens(5).complete();
        Output output = Rules.run("", Ranges.of(rollout).whole(), List.of());
        new Origins(new OpenThreads(new MemoryStore(), output, new ThreadMemory(0)).live(rollout.id))
                .note(Ranges.of(rollout).whole().get(0), 1);
        assertThat(output.table(Topic.of(table))).isNotEmpty().allSatisfy((key, value) -> {
            JsonNode row = Script.json(new String(value, UTF_8));
            assertThat(row.fieldNames()).toIterable().containsExactlyElementsOf(columns);
            var parts = new ArrayList<String>();
            schema.path("x-key")
                    .forEach(column -> parts.add(row.path(column.asText()).asText()));
            assertThat(key).isEqualTo(String.join("/", parts));
            row.properties().stream()
                    .filter(cell ->
                            schema.path("properties").path(cell.getKey()).has("enum"))
                    .forEach(cell -> assertThat(schema.path("properties")
                                    .path(cell.getKey())
                                    .path("enum"))
                            .contains(cell.getValue()));
        });
    }
}
