package dev.turnlog.examples;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.Table;
import dev.turnlog.testing.Script;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Derives the examples' Connect schemas and SQL definitions from {@code schemas/tables}. */
final class TableForms {
    private static final String NOTICE = "-- Derived from schemas/tables, which explains each column.\n";

    private enum Type {
        STRING("\"string\"", "text", "STRING", "VARCHAR"),
        TIME("\"string\"", "timestamptz", "TIMESTAMP_LTZ(3)", "TIMESTAMPTZ"),
        INTEGER("\"int64\"", "bigint", "BIGINT", "BIGINT"),
        NUMBER("\"double\"", "double precision", "DOUBLE", "DOUBLE"),
        BOOLEAN("\"boolean\"", "boolean", "BOOLEAN", "BOOLEAN"),
        ARRAY("\"array\", \"items\": {\"type\": \"string\"}", "text[]", "ARRAY<STRING>", "VARCHAR[]");

        final String connect;
        final String postgres;
        final String flink;
        final String duckDb;

        Type(String connect, String postgres, String flink, String duckDb) {
            this.connect = connect;
            this.postgres = postgres;
            this.flink = flink;
            this.duckDb = duckDb;
        }
    }

    private record Column(String name, Type type, boolean nullable) {
        static Column of(String name, JsonNode schema) {
            JsonNode types = schema.path("type");
            String type = schema.has("format") ? "time" : (types.isArray() ? types.get(0) : types).asText();
            return new Column(name, Type.valueOf(type.toUpperCase(Locale.ROOT)), types.isArray());
        }

        String constraint() {
            return nullable ? "" : " NOT NULL";
        }
    }

    private TableForms() {}

    /** Each file's text, by its path under {@code examples}. */
    static Map<String, String> all() {
        var forms = new TreeMap<String, String>();
        Table.ALL.forEach(table -> forms.put("connect/schemas/" + table + ".json", connect(table)));
        forms.put("connect/tables.sql", script(Table.ALL, TableForms::postgres));
        forms.put("flink/usage.sql", script(List.of(Table.USAGE), TableForms::flink));
        forms.put(
                "duckdb/tables.sql",
                script(
                        List.of(Table.THREADS, Table.TURNS, Table.CALLS, Table.USAGE, Table.ORIGINS),
                        TableForms::duckDb));
        return forms;
    }

    static JsonNode schema(Table<?> table) {
        try {
            return Script.JSON.readTree(new File("schemas/tables/" + table + ".schema.json"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String sqlName(Table<?> table) {
        return table.name().replace('-', '_');
    }

    private static String script(List<Table<?>> tables, Function<Table<?>, String> statement) {
        return tables.stream().map(statement).collect(Collectors.joining("\n", NOTICE, ""));
    }

    private static String columns(Table<?> table, Function<Column, String> line) {
        return schema(table).path("properties").properties().stream()
                .map(column -> "  " + line.apply(Column.of(column.getKey(), column.getValue())))
                .collect(Collectors.joining(",\n"));
    }

    private static String connect(Table<?> table) {
        String fields = columns(
                table,
                column -> "{\"field\": \"%s\", \"type\": %s, \"optional\": %b}"
                        .formatted(column.name, column.type.connect, column.nullable));
        return "{\"type\": \"struct\", \"fields\": [\n" + fields + "\n]}\n";
    }

    private static String postgres(Table<?> table) {
        String columns = columns(table, column -> column.name + " " + column.type.postgres + column.constraint());
        return """
                CREATE TABLE IF NOT EXISTS %s (
                  row_key text PRIMARY KEY,
                %s
                );
                """.formatted(sqlName(table), columns);
    }

    private static String flink(Table<?> table) {
        String columns = columns(table, column -> "`" + column.name + "` " + column.type.flink);
        return """
                CREATE TABLE `%s` (
                  `row_key` STRING PRIMARY KEY NOT ENFORCED,
                %s
                ) WITH (
                  'connector' = 'upsert-kafka',
                  'topic' = 'turnlog.%s',
                  'properties.bootstrap.servers' = '${KAFKA}',
                  'properties.isolation.level' = 'read_committed',
                  'key.format' = 'raw',
                  'value.format' = 'json',
                  'value.fields-include' = 'EXCEPT_KEY',
                  'value.json.timestamp-format.standard' = 'ISO-8601'
                );
                """.formatted(sqlName(table), columns, table);
    }

    private static String duckDb(Table<?> table) {
        String columns = columns(table, column -> "'" + column.name + "': '" + column.type.duckDb + "'");
        return """
                CREATE VIEW %s AS FROM read_ndjson('%s.jsonl', columns = {
                %s
                });
                """.formatted(sqlName(table), table, columns);
    }
}
