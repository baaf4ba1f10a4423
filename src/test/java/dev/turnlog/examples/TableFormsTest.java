package dev.turnlog.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.model.Table;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.testing.Script;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableFormsTest {
    @Test
    void theExamplesHaveTheFormsThatTheSchemasGive() {
        Map<String, String> forms = TableForms.all();
        forms.forEach((file, text) -> Script.write(Path.of("target/forms", file), text.getBytes(UTF_8)));

        forms.forEach((file, text) -> assertThat(Path.of("examples", file))
                .as("%s, which `cp -r target/forms/. examples` brings up to date", file)
                .hasContent(text));
    }

    @Test
    void eachSchemaListsTheValuesThatItsColumnsCanHave() {
        // A finished turn shares its type with the turns table, but is never running.
        for (Table<?> table : Table.ALL) {
            List<String> names = RowCodec.columnNames(table);
            for (int i = 0; i < names.size(); i++) {
                Object[] constants =
                        table.rowType().getRecordComponents()[i].getType().getEnumConstants();
                List<String> possible = Stream.ofNullable(constants)
                        .flatMap(Arrays::stream)
                        .map(constant -> ((Enum<?>) constant).name().toLowerCase(Locale.ROOT))
                        .filter(value -> table != Table.FINISHED_TURNS || !value.equals("running"))
                        .toList();
                assertThat(TableForms.schema(table)
                                .path("properties")
                                .path(names.get(i))
                                .path("enum"))
                        .as("%s.%s", table, names.get(i))
                        .filteredOn(JsonNode::isTextual)
                        .extracting(JsonNode::asText)
                        .containsExactlyInAnyOrderElementsOf(possible);
            }
        }
    }
}
