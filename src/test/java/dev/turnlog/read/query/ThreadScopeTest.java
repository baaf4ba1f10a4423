package dev.turnlog.read.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.Sighting;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThreadScopeTest {
    private static List<Sighting> on(String... hosts) {
        return Arrays.stream(hosts)
                .map(host -> new Sighting(host, "rollout.jsonl", false))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            /work/app,  /work/app,                true
            /work/app/, /work/app/src/,           true
            /work/app,  /work/other/../app,       true
            /,          /work,                    true
            c:/work,    \\\\?\\C:\\work\\app,     true
            C:\\,       C:\\work,                 true
            /work/app,  /work,                    false
            /work/app,  /work/app-secret,         false
            /work/app,  /work/app/../secret,      false
            /work/app,  /work/app\\secret,        false
            /work/app,  /work/App,                false
            /work/app,  work/app,                 false
            C:\\work,   C:\\work\\..\\secret,     false
            /,          ,                         false
            """)
    void aFolderHoldsItselfAndWhatIsUnderIt(String folder, String cwd, boolean inside) {
        assertThat(new ThreadScope(Set.of(), Set.of(folder), Map.of()).includes(on(), cwd, null))
                .isEqualTo(inside);
    }

    @Test
    void aThreadNeedsOneOfTheHostsAndOneOfTheFolders() {
        var scope = new ThreadScope(Set.of("a", "b"), Set.of("/x", "/y"), Map.of());
        assertThat(scope.includes(on("b", "c"), "/x", null)).isTrue();
        assertThat(scope.includes(on("c"), "/x", null)).isFalse();
        assertThat(scope.includes(on("a"), "/z", null)).isFalse();
        assertThat(scope.includes(on(), "/x", null)).isFalse();
        assertThat(ThreadScope.ALL.includes(on(), null, null)).isTrue();
    }
}
