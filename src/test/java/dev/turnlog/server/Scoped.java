package dev.turnlog.server;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnlog.testing.Script;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;

/** A server with a token for all, one for metrics, and a team's, which reads /work/app on host-a. */
abstract class Scoped extends Served {
    static final String TEAM = "team-0123456789abcdef";
    static final String MONITOR = "monitor-0123456789abcdef";

    @BeforeEach
    void nameTokens() throws IOException {
        giveTeam("{'hosts':['host-a'],'folders':['/work/app']}");
    }

    void giveTeam(String scope) throws IOException {
        String tokens =
                "{'operations':{'token':'%s','scope':'all'},'prometheus':{'token':'%s','scope':'metrics'},'team':{'token':'%s','scope':%s}}";
        Files.writeString(
                tokenFile(),
                Script.json(tokens.formatted(TOKEN, MONITOR, TEAM, scope)).toString());
    }

    HttpResponse<String> requestAs(String token, String path) throws Exception {
        return request(path, "Authorization", "Bearer " + token);
    }

    JsonNode getAs(String token, String path) throws Exception {
        HttpResponse<String> response = requestAs(token, path);
        assertThat(response.statusCode()).as(path).isEqualTo(200);
        return Script.json(response.body());
    }

    static Script workingIn(String folder, int number) {
        return new Script(Script.id(number), false, "{'cwd':'%s'}".formatted(folder));
    }
}
