package dev.turnlog.records.json;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonSerializer;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializerProvider;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Failure;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.support.Times;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.apache.commons.io.function.Uncheck;

/** Writes a table's row as one JSON object with every column, and reads it back. */
public final class RowCodec {
    private static final ObjectMapper MAPPER = JsonMapper.builder()
            .propertyNamingStrategy(new ColumnNames())
            .enable(EnumFeature.WRITE_ENUMS_TO_LOWERCASE)
            .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_ENUMS)
            // A later release may add columns.
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .addModule(new SimpleModule()
                    .addSerializer(String.class, new TextWriter())
                    .addSerializer(Instant.class, new TimeWriter())
                    .addDeserializer(Instant.class, new TimeReader()))
            .build();

    private RowCodec() {}

    public static byte[] encode(TableRow row) {
        return Uncheck.get(() -> MAPPER.writeValueAsBytes(row));
    }

    /** The row's columns in their order, with the values that its topic has. */
    public static ObjectNode columns(TableRow row) {
        return MAPPER.valueToTree(row);
    }

    /**
     * Reads a row.
     *
     * @throws Failure if the bytes are no row of this table
     */
    public static <R extends TableRow> R decode(byte[] json, Table<R> table) {
        try {
            return MAPPER.readValue(json, table.rowType());
        } catch (IOException e) {
            throw new Failure("a record in the " + table + " table is not one of its rows", e);
        }
    }

    /** What to tell a user who asks for a table whose topic is missing or refused. */
    public static String whyUnreadable(Table<?> table) {
        return "the " + table
                + " table cannot be read: an upgraded `turnlog backfill`, `run` or `process` makes it. On a cluster with ACLs, the reader also needs Read on its topic";
    }

    /** The names of a table's columns, in their order. */
    public static List<String> columnNames(Table<?> table) {
        return Arrays.stream(table.rowType().getRecordComponents())
                .map(column -> new ColumnNames().translate(column.getName()))
                .toList();
    }

    /** Snake case, in which a number begins a word too. */
    private static final class ColumnNames extends PropertyNamingStrategies.SnakeCaseStrategy {
        @Override
        public String translate(String name) {
            return super.translate(name).replaceAll("(?<=[a-z])(?=\\d)", "_");
        }
    }

    private static final class TextWriter extends JsonSerializer<String> {
        @Override
        public void serialize(String text, JsonGenerator json, SerializerProvider unused) throws IOException {
            json.writeString(text.replace('\0', '\uFFFD'));
        }
    }

    private static final class TimeWriter extends JsonSerializer<Instant> {
        @Override
        public void serialize(Instant time, JsonGenerator json, SerializerProvider unused) throws IOException {
            json.writeString(Times.format(time));
        }
    }

    private static final class TimeReader extends JsonDeserializer<Instant> {
        @Override
        public Instant deserialize(JsonParser json, DeserializationContext unused) throws IOException {
            Instant time = Times.parse(json.getText());
            if (time == null) {
                throw new JsonParseException(json, "not a time");
            }
            return time;
        }
    }
}
