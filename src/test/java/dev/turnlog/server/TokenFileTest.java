package dev.turnlog.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnlog.read.query.ThreadScope;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TokenFileTest {
    private static final String FIRST = "first-0123456789abcdef";
    private static final String SECOND = "second-0123456789abcdef";
    private static final String THIRD = "third-0123456789abcdef";
    private static final String NAMED = """
            {
              "operations": {"token": "%s", "scope": "all"},
              "payments": {"token": "%s", "scope": {"hosts": ["ci-1"], "folders": ["/srv/café/", "c:/work"]}},
              "prometheus": {"token": "%s", "scope": "metrics"}
            }""".formatted(FIRST, SECOND, THIRD);

    private final List<String> notices = new ArrayList<>();

    @TempDir
    Path folder;

    private Path write(String text) throws IOException {
        return Files.writeString(folder.resolve("tokens"), text);
    }

    private static Tokens parse(String text) {
        return TokenParser.parse(text.getBytes(UTF_8));
    }

    @Test
    void eachTokenHasItsScope() {
        Tokens tokens = parse(NAMED);
        assertThat(scopeOf(tokens, FIRST)).contains(Scope.ALL);
        assertThat(scopeOf(tokens, SECOND))
                .contains(Scope.limitedTo(new ThreadScope(Set.of("ci-1"), Set.of("/srv/café", "C:\\work"), Map.of())));
        assertThat(scopeOf(tokens, THIRD)).contains(Scope.METRICS);
        assertThat(scopeOf(tokens, "payments")).isEmpty();
        assertThat(tokens.toString()).doesNotContain(FIRST, SECOND, THIRD);
    }

    @ParameterizedTest
    @ValueSource(strings = {FIRST, "{0123456789abcdef}", "{\"a}0123456789abcdef", "#=[\"0123456789\\,:"})
    void aBareTokenReadsAll(String token) {
        assertThat(scopeOf(parse(token), token)).contains(Scope.ALL);
    }

    @Test
    void aFileIsTheSameHoweverItWasSaved() {
        for (String clean : List.of(FIRST, NAMED)) {
            assertThat(parse("\uFEFF\r\n" + clean.replace("\n", " \r\n") + "\r\n\r\n"))
                    .isEqualTo(parse(clean));
        }
        assertThatThrownBy(() -> TokenParser.parse(NAMED.getBytes(StandardCharsets.ISO_8859_1)))
                .hasMessage("it is not UTF-8");
    }

    @Test
    void noStartOfAFileOfNamedTokensIsValid() {
        String compact = NAMED.replaceAll("\\s", "").replace("operations", "operations-of-the-whole-company");
        for (String whole : List.of(NAMED, compact)) {
            assertThat(parse(whole).names()).hasSize(3);
            IntStream.range(0, whole.length())
                    .mapToObj(length -> whole.substring(0, length))
                    .forEach(start -> assertThatThrownBy(() -> parse(start), "%s", start)
                            .isInstanceOf(IllegalArgumentException.class));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            short                                                        | at least 16
            ops $ all                                                    | named tokens are a JSON object
            {'a':'$'}                                                    | entry 1, at line 1: an entry is an object
            {'$':{'scope':'all'}}                                        | an entry is an object
            {'a':{'token':'$'}}                                          | an entry is an object
            {'a':{'token':'$','scope':'all','hosts':['x']}}              | an entry is an object
            {'a':{'token':$,'scope':'all'}}                              | line 1: the JSON is not valid
            {'a':{'token':'$ x','scope':'all'}}                          | without spaces
            {'$':{'token':'$','scope':'all'}}                            | must not hold its token
            {'a\\n':{'token':'$','scope':'all'}}                         | a name has
            {'a':{'token':'$','scope':'$'}}                              | a scope is
            {'a':{'token':'$','scope':null}}                             | a scope is
            {'a':{'token':'$','scope':{}}}                               | a scope is
            {'a':{'token':'$','scope':['hosts']}}                        | a scope is
            {'a':{'token':'$','scope':{'hosts':['x'],'folder':['/x']}}}  | a scope is
            {'a':{'token':'$','scope':{'hosts':[],'folders':['/x']}}}    | "hosts" is a list
            {'a':{'token':'$','scope':{'hosts':'x'}}}                    | "hosts" is a list
            {'a':{'token':'$','scope':{'hosts':['ci-*']}}}               | without wildcards
            {'a':{'token':'$','scope':{'folders':['']}}}                 | "folders" is a list
            {'a':{'token':'$','scope':{'folders':['~/app']}}}            | absolute path
            {'a':{'token':'$','scope':'metrics','scope':'all'}}          | has a name twice
            {'a':{'token':'$','scope':'all'},'a':{'token':'$2','scope':'all'}} | has a name twice
            {'a':{'token':'$','scope':'metrics'},'b':{'token':'$','scope':'all'}} | entry 2, at line 1: an earlier entry
            {'a':{'token':'$','scope':'all'}} {}                         | more after
            """)
    void aWrongFileGetsOneLineWithoutAToken(String text, String cause) throws IOException {
        Path file = write(text.replace('\'', '"').replace("$", FIRST));
        assertThatThrownBy(() -> new TokenFile(file, notices::add))
                .isInstanceOf(IllegalArgumentException.class)
                .satisfies(e -> {
                    assertThat(e.getMessage())
                            .startsWith(file + ": ")
                            .contains(cause)
                            .hasLineCount(1);
                    assertThat(Throwables.getStackTrace(e)).doesNotContain("0123456789abcdef");
                });
    }

    @Test
    void aChangeIsTakenAndABrokenOneLeavesTheTokensAsTheyWere() throws IOException {
        Path file = write(FIRST);
        var tokens = new TokenFile(file, notices::add);
        write(NAMED.substring(0, NAMED.indexOf(", \"folders\"")));
        tokens.refresh();
        tokens.refresh();
        Files.delete(file);
        tokens.refresh();
        assertThat(tokens.isRefused()).isTrue();
        assertThat(tokens.tokens()).isEqualTo(parse(FIRST));

        write(NAMED);
        tokens.refresh();
        assertThat(tokens.isRefused()).isFalse();
        assertThat(tokens.tokens()).isEqualTo(parse(NAMED));
        write("{}");
        tokens.refresh();
        assertThat(scopeOf(tokens.tokens(), FIRST)).isEmpty();
        assertThat(notices)
                .containsExactly(
                        file
                                + ": line 3: the JSON is not valid, is cut short or has a name twice; the tokens from before stay in force",
                        file + ": it is missing or cannot be read; the tokens from before stay in force",
                        file + " has changed. Tokens in force: operations, payments, prometheus",
                        file + " has changed. Tokens in force: none");
    }

    @Test
    void aPipeIsReadOnce() throws Exception {
        Path pipe = folder.resolve("pipe");
        assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor())
                .isZero();
        var writing = CompletableFuture.runAsync(() -> Script.write(pipe, FIRST.getBytes(UTF_8)));
        var tokens = new TokenFile(pipe, notices::add);
        writing.join();
        tokens.refresh();
        assertThat(scopeOf(tokens.tokens(), FIRST)).contains(Scope.ALL);
        assertThat(notices).isEmpty();
    }

    private static Optional<Scope> scopeOf(Tokens tokens, String token) {
        return tokens.passOf(token, new IdentityTokens()).map(Pass::scope);
    }
}
