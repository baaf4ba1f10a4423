package dev.turnlog;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Inlined;
import java.io.File;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaNormalization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the present against what was released. The files in src/test/resources/released never change. */
class CompatibilityTest {
    private static final Path RELEASED = Path.of("src/test/resources/released");
    private static final List<Class<?>> CLASSES = new com.tngtech.archunit.core.importer.ClassFileImporter()
                    .withImportOption(new com.tngtech.archunit.core.importer.ImportOption.DoNotIncludeTests())
                    .importPackages("dev.turnlog")
                    .stream()
                    .<Class<?>>map(com.tngtech.archunit.core.domain.JavaClass::reflect)
                    .toList();

    private static List<Class<?>> named(Schema schema) {
        return CLASSES.stream()
                .filter(type -> type.getSimpleName().equals(schema.getName()))
                .toList();
    }

    /** Users' programs read these. All other schemas are between turnlog's own programs. */
    private static final Set<String> PUBLIC = Set.of("Chunk", "Message", "Note", "Page", "ThreadHead");

    static List<Path> releases() {
        return List.of(RELEASED.resolve("0.1.0"), RELEASED.resolve("0.2.0"), RELEASED.resolve("0.3.0"));
    }

    private static List<Schema> schemasIn(Path folder) throws IOException {
        var schemas = new ArrayList<Schema>();
        for (File file : folder.toFile().listFiles(File::isFile)) {
            schemas.add(new Schema.Parser().parse(file));
        }
        return schemas;
    }

    private static Schema current(Schema released) throws IOException {
        return schemasIn(Path.of("schemas")).stream()
                .filter(schema -> schema.getName().equals(released.getName())
                        || schema.getAliases().contains(released.getFullName()))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @MethodSource("releases")
    void aPublicRecordKeepsItsFingerprint(Path release) throws IOException {
        List<Schema> frozen = schemasIn(release.resolve("schemas")).stream()
                .filter(schema -> PUBLIC.contains(schema.getName()))
                .toList();
        assertThat(frozen).hasSameSizeAs(PUBLIC);
        for (Schema released : frozen) {
            assertThat(SchemaNormalization.toParsingForm(current(released)))
                    .isEqualTo(SchemaNormalization.toParsingForm(released));
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void anyOtherReleasedRecordIsReadWithTheSchemaThatWroteIt(Path release) throws IOException {
        List<Schema> stored = schemasIn(release.resolve("schemas")).stream()
                .filter(schema -> !PUBLIC.contains(schema.getName()))
                .toList();
        assertThat(stored).hasSizeGreaterThanOrEqualTo(6);
        for (Schema released : stored) {
            assertThat(SchemaCompatibility.checkReaderWriterCompatibility(current(released), released)
                            .getResult()
                            .getIncompatibilities())
                    .isEmpty();
            Class<?> type = named(current(released)).stream()
                    .filter(c -> c.getPackageName().matches(".*(store|history|records)")
                            || c.getSimpleName().endsWith("State"))
                    .findFirst()
                    .orElseThrow();
            var bytes = new org.apache.avro.message.BinaryMessageEncoder<>(
                    org.apache.avro.generic.GenericData.get(), released);
            for (Object value : new org.apache.avro.util.RandomData(released, 20, 1L)) {

                Object read = Codec.decode(bytes.encode(value).array(), type);
                assertThat(Codec.decode(Codec.encode(read), type))
                        .usingRecursiveComparison()
                        .isEqualTo(read);
            }
        }
    }

    @Test
    void everySchemaIsDocumentedAndMatchesItsClassInOrder() throws IOException {
        schemasIn(Path.of("schemas")).forEach(CompatibilityTest::check);
    }

    private static Stream<String> fieldsOf(Class<?> type) {
        return Arrays.stream(type.getDeclaredFields())
                .filter(field -> !Modifier.isStatic(field.getModifiers()))
                .flatMap(field -> field.isAnnotationPresent(Inlined.class)
                        ? fieldsOf(field.getType())
                        : Stream.of(field.getName()));
    }

    private static void check(Schema schema) {
        switch (schema.getType()) {
            case RECORD -> {
                assertThat(named(schema)).as(schema.getName()).anySatisfy(type -> {
                    List<String> names =
                            schema.getFields().stream().map(Schema.Field::name).toList();
                    // A record is built from its values in order, and any other class by their names.
                    if (type.isRecord()) {
                        assertThat(fieldsOf(type)).containsExactlyElementsOf(names);
                    } else {
                        assertThat(fieldsOf(type)).containsExactlyInAnyOrderElementsOf(names);
                    }
                });
                assertThat(schema.getDoc()).isNotBlank();
                assertThat(schema.getFields())
                        .allSatisfy(field -> assertThat(field.doc()).isNotBlank())
                        .allSatisfy(field -> check(field.schema()));
            }
            case ENUM ->
                assertThat(named(schema))
                        .extracting(type -> Arrays.toString(type.getEnumConstants()))
                        .contains(schema.getEnumSymbols().toString());
            case ARRAY -> check(schema.getElementType());
            case MAP -> check(schema.getValueType());
            case UNION -> schema.getTypes().forEach(CompatibilityTest::check);
            default -> {}
        }
    }

    @ParameterizedTest
    @MethodSource("releases")
    void everyReleasedNameAndSignatureIsStillThere(Path release) throws IOException {
        List<String> surface = Surface.of(CLASSES);
        assertThat(surface)
                .noneMatch(signature ->
                        signature.matches(".*(org\\.apache|com\\.fasterxml|dev\\.turnlog\\.(?!client|model)).*"));
        List<String> lines = surface.stream()
                .map(signature ->
                        signature.replaceAll("public |(java\\.\\w+(\\.(function|stream|file))?|dev\\.turnlog)\\.", ""))
                .toList();
        Files.write(Path.of("target/surface.txt"), lines);
        // Tables gain columns, and the manual has no program make a row.
        assertThat(lines)
                .containsAll(Files.readAllLines(release.resolve("surface.txt")).stream()
                        .filter(line -> !line.matches("model\\.\\w+Row\\(.*"))
                        .toList());
    }

    @Test
    void theLibrarysPageQuotesTheExampleProject() throws IOException {
        String code = Files.readString(Path.of("examples/library/src/main/java/example/Tour.java"))
                + Files.readString(Path.of("examples/library/src/main/java/example/Chat.java"));
        assertThat(Pattern.compile("(?s)```java\n(.*?)```")
                        .matcher(Files.readString(Path.of("docs/library.md")))
                        .results())
                .hasSize(5)
                .allSatisfy(block -> assertThat(code).containsIgnoringWhitespaces(block.group(1)));
    }
}
