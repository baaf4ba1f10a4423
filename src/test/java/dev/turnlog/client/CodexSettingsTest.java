package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Script;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CodexSettingsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {'sandbox':{'type':'dangerFullAccess'}}      | danger-full-access
            {'sandboxPolicy':{'type':'workspaceWrite'}}  | workspace-write
            {'sandboxPolicy':{'type':'externalSandbox'}} | external-sandbox
            {}                                           |
            """)
    void aSandboxThatWasReadIsAccepted(String settings, String sandbox) {
        assertThat(CodexSettings.checked(CodexSettings.read(Script.json(settings)))
                        .sandbox())
                .isEqualTo(sandbox);
    }
}
