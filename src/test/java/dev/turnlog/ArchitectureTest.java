package dev.turnlog;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.turnlog.read.search.HistoryCache;
import dev.turnlog.transcript.Format;
import dev.turnlog.transcript.Formats;
import io.javalin.config.RoutesConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the package table of docs/architecture.md. */
class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.turnlog");

    private static final Map<String, String> LIBRARIES = Map.ofEntries(
            Map.entry("Jackson", "com.fasterxml.jackson.."),
            Map.entry("Avro", "org.apache.avro.."),
            Map.entry("Tar", "org.apache.commons.compress.."),
            Map.entry("Https", "javax.net.ssl.."),
            Map.entry("Zstd", "com.github.luben.."),
            Map.entry("Kafka", "org.apache.kafka.clients.. org.apache.kafka.common.."),
            Map.entry("Streams", "org.apache.kafka.streams.. org.rocksdb.."),
            Map.entry(
                    "Broker",
                    "kafka.. org.apache.kafka.metadata.. org.apache.kafka.server.. org.apache.kafka.storage.. com.yammer.metrics.."),
            Map.entry("RocksDb", "org.rocksdb.."),
            Map.entry("Jna", "com.sun.jna.."),
            Map.entry("Lucene", "org.apache.lucene.."),
            Map.entry("Commonmark", "org.commonmark.."),
            Map.entry("Micrometer", "io.micrometer.."),
            Map.entry("Javalin", "io.javalin.. org.eclipse.jetty.. jakarta.servlet.."),
            Map.entry("Mcp", "io.modelcontextprotocol.. jakarta.servlet.."),
            Map.entry("Picocli", "picocli.."),
            Map.entry("Jose", "com.nimbusds.."),
            Map.entry("Re2", "com.google.re2j.."),
            Map.entry("Slf4j", "org.slf4j.."));

    /** Each package, and what it may use besides the JDK. Every package may also use {@code model} and {@code support}. */
    private static final Map<String, String> ALLOWED = """
            model            |
            support          | Jackson
            read.cost        | Jackson
            records          | Jackson
            records.avro     | Avro
            records.json     | Jackson
            transcript.ccweb | Jackson
            history          | records Jackson
            read.mirror      | records records.avro records.json transcript.ccweb Zstd
            read.query       | records transcript Re2
            history.merge    | history records transcript.ccweb Jackson
            transcript       | history records Jackson Zstd
            engine.store     | history history.merge records records.avro
            read.format      | read.query records records.json transcript Commonmark Jackson
            secret           | records transcript Jackson Re2
            transcript.codex | history records transcript transcript.ccweb Jackson
            transcript.claude | history records transcript transcript.ccweb Jackson
            engine.thread    | engine.store history history.merge records records.avro secret transcript Zstd
            ingest.files     | records secret transcript transcript.ccweb Jackson Tar
            kafka            | history records records.avro secret Jackson Kafka Slf4j
            read.usage       | history read.cost read.format read.query Jackson
            runtime.console  | read.format transcript
            engine.intake    | engine.store engine.thread history history.merge records records.avro transcript transcript.ccweb
            engine.publish   | engine.store engine.thread history history.merge records records.avro records.json
            ingest.ship      | ingest.files records secret transcript transcript.ccweb Jackson
            ingest.direct    | ingest.ship kafka records secret Kafka
            ingest.remote    | ingest.ship records records.avro secret Https Jackson Zstd
            gateway          | ingest.files ingest.remote ingest.ship kafka records records.avro secret Kafka Slf4j
            read.scan        | kafka read.mirror records records.json Kafka
            runtime.broker   | kafka records Broker Kafka Slf4j
            engine           | engine.intake engine.publish engine.store engine.thread history records records.avro transcript
            read.input       | engine.intake engine.store engine.thread kafka records records.avro Kafka
            client           | history history.merge ingest.direct ingest.files ingest.ship kafka read.input read.mirror read.scan records \
                               records.avro records.json secret transcript transcript.ccweb transcript.codex Jackson Jna Kafka Slf4j
            engine.jobs      | engine engine.publish engine.store engine.thread history records records.avro
            read.offline     | engine engine.store engine.thread history ingest.files read.mirror records secret transcript \
                               transcript.ccweb RocksDb
            read.search      | client read.cost read.format read.mirror read.query read.usage records records.json transcript Jackson Kafka Lucene Slf4j
            streams          | engine engine.jobs engine.store engine.thread history kafka records records.avro Kafka RocksDb Slf4j \
                               Streams
            mcp              | read.cost read.format read.mirror read.query read.search read.usage Jackson Mcp Slf4j
            runtime.processor | engine engine.jobs engine.thread history kafka records streams Kafka RocksDb Slf4j Streams
            ops              | client engine.thread gateway history ingest.files ingest.ship kafka read.format read.input read.offline transcript.ccweb records \
                               records.avro records.json runtime.broker runtime.processor secret streams transcript Jackson Kafka \
                               Micrometer Slf4j Zstd
            ops.erasure      | engine kafka ops read.input read.search records records.avro runtime.broker runtime.processor secret \
                               streams Kafka Slf4j
            server           | client gateway ingest.files ingest.remote mcp ops read.cost read.format read.mirror read.query read.search read.usage records records.json \
                               transcript Jackson Javalin Jose Slf4j
            runtime          | client kafka ops ops.erasure read.format read.search runtime.broker runtime.console runtime.processor \
                               Kafka
            read.open        | kafka read.mirror read.query read.scan read.search records runtime runtime.broker runtime.console Kafka \
                               Slf4j
            cli              | client gateway history ingest.direct ingest.remote ingest.files ingest.ship kafka mcp ops ops.erasure read.cost read.format read.input \
                               read.offline read.open read.query read.search read.usage records records.avro records.json runtime \
                               runtime.broker runtime.console runtime.processor secret server transcript Jackson Kafka Picocli Slf4j
            """.lines()
            .map(row -> row.split("\\|", -1))
            .collect(Collectors.toMap(row -> row[0].strip(), row -> row[1]));

    static Set<String> packages() {
        return ALLOWED.keySet();
    }

    @ParameterizedTest
    @MethodSource("packages")
    void aPackageUsesOnlyWhatItMay(String name) {
        String[] packages = Stream.concat(
                        Stream.of("java..", "org.jspecify..", "org.apache.commons.io.."),
                        Arrays.stream((name + " model support " + ALLOWED.get(name)).split(" +"))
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
    void everyPackageHasARule() {
        assertThat(CLASSES.stream().map(type -> type.getPackageName().replace("dev.turnlog.", "")))
                .hasSameElementsAs(packages());
    }

    @Test
    void theServerReachesThreadsOnlyThroughAScope() {
        assertThat(usesByTheServer(HistoryCache.class))
                .filteredOn(use -> !use.matches("ScopedHistory .*|.* (isReady|isIndexed|problem|recordsOverdue)"))
                .containsOnly("Sockets listen", "Sockets listenToRows");
    }

    /** A route that is added in another way would pass no gate, and no test would know of it. */
    @Test
    void theServerAddsRoutesInOnePlace() {
        assertThat(usesByTheServer(RoutesConfig.class))
                .filteredOn(use -> !use.matches(".* (before|wsBeforeUpgrade|exception)"))
                .containsExactlyInAnyOrder("WebServer get", "WebServer post", "WebServer ws");
    }

    private static List<String> usesByTheServer(Class<?> type) {
        return CLASSES.stream()
                .filter(user -> user.getPackageName().equals("dev.turnlog.server"))
                .flatMap(user -> user.getAccessesFromSelf().stream())
                .filter(access -> access.getTargetOwner().isEquivalentTo(type))
                .map(access -> access.getOriginOwner().getSimpleName() + " " + access.getName())
                .toList();
    }

    /** Adding an agent means adding a package and registering it. The library's driver of Codex is the one other user of such a package. */
    @Test
    void onlyAnAgentsOwnPackageKnowsIt() throws IOException {
        for (Format format : Formats.ALL) {
            String own = format.getClass().getPackageName();
            classes()
                    .that()
                    .resideInAPackage(own)
                    .should()
                    .onlyHaveDependentClassesThat()
                    .resideInAnyPackage(own, "dev.turnlog.client")
                    .check(CLASSES);
        }
        var names = Pattern.compile(
                "archived_sessions|(?<!putArray\\()\"sessions\"|session_index|history\\.jsonl|\"rollout-\"|\\.codex\"|CODEX_HOME|session_meta|event_msg|response_item"
                        + "|encrypted_content|exec_command|write_stdin|apply_patch|update_plan|proposed_plan|\"codex\"|\"claude\"|CLAUDE_CONFIG_DIR|parentUuid|tool_use|TodoWrite");
        try (Stream<Path> files = Files.walk(Path.of("src/main"))) {
            for (Path file : files.filter(
                            each -> each.toString().matches("(?!.*/(client|transcript/\\w+)/).*\\.(java|js)"))
                    .toList()) {
                String code = Files.readString(file).replaceAll("(?s)/\\*.*?\\*/|@Command\\(.*?\\nfinal", "");
                assertThat(names.matcher(code).results().map(MatchResult::group))
                        .as("%s", file)
                        .isEmpty();
            }
        }
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.turnlog.(**)").should().beFreeOfCycles().check(CLASSES);
    }

    /** A reader says what a line means, and only the builder changes the builder's state. */
    @Test
    void noReaderWritesAFieldOfTheBuilder() {
        assertThat(CLASSES.stream()
                        .filter(type -> type.getPackageName().equals("dev.turnlog.history"))
                        .flatMap(type -> type.getFieldAccessesToSelf().stream())
                        .filter(access -> access.getAccessType()
                                == com.tngtech.archunit.core.domain.JavaFieldAccess.AccessType.SET)
                        .map(access -> access.getOriginOwner().getPackageName()))
                .contains("dev.turnlog.history")
                .noneMatch(writer -> writer.startsWith("dev.turnlog.transcript"));
    }
}
