package dev.turnlog;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the package table of docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.turnlog");

    private static final Map<String, String> LIBRARIES = Map.of(
            "jackson",
            "com.fasterxml.jackson..",
            "avro",
            "org.apache.avro..",
            "zstd",
            "com.github.luben..",
            "kafka",
            "org.apache.kafka.clients.. org.apache.kafka.common..",
            "jna",
            "com.sun.jna..",
            "streams",
            "org.apache.kafka.streams.. org.rocksdb..");

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            model    | model
            history  | model jackson
            rollout  | model history jackson
            snapshot | model history jackson
            turn     | model history rollout jackson
            merge    | model history snapshot jackson
            envelope | model history avro
            engine   | model history rollout snapshot turn merge envelope
            files    | model history rollout snapshot turn envelope jackson zstd
            mirror   | model history envelope
            offline  | model history rollout snapshot envelope engine files mirror
            wire     | model history envelope jackson kafka
            topology | model history envelope engine wire kafka streams
            ship     | model history rollout snapshot envelope files wire jackson kafka
            client   | model history rollout snapshot turn merge envelope engine files mirror wire ship jackson kafka jna
            """)
    void aPackageUsesOnlyWhatItMay(String name, String allowed) {
        String[] packages = Stream.concat(
                        Stream.of("java..", "org.jspecify..", "dev.turnlog." + name + ".."),
                        Arrays.stream(allowed.split(" "))
                                .flatMap(word -> Arrays.stream(LIBRARIES
                                        .getOrDefault(word, "dev.turnlog." + word)
                                        .split(" "))))
                .toArray(String[]::new);
        classes()
                .that()
                .resideInAPackage("dev.turnlog." + name)
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(CLASSES);
    }

    @Test
    void packagesHaveNoCyclesAndNothingUsesTheCommands() {
        slices().matching("dev.turnlog.(*)..").should().beFreeOfCycles().check(CLASSES);
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.turnlog.cli")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.turnlog.cli", "picocli..")
                .check(CLASSES);
    }
}
