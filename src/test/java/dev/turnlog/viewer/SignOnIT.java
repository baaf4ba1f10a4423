package dev.turnlog.viewer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.support.Hashes;
import dev.turnlog.testing.Issuer;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import dev.turnlog.testing.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The viewer behind the real oauth2-proxy, with the manual's flags. */
class SignOnIT extends Browsing {
    @Test
    void eachPersonSeesTheirOwnThreadsWithNoDialogAndStaysSignedIn(@TempDir Path homes) throws Exception {
        Script own = Script.legacy(1).turn("payroll", "Done");
        Path home = homes.resolve("kim@example.com/web");
        own.write(home);
        Script.legacy(2).turn("of the team", "Done").write(homes.resolve("lee@example.com/payments"));
        Script.legacy(3).turn("of another", "Done").write(homes.resolve("lee@example.com/web"));
        String[] manual = Files.readString(Path.of("docs/api.md"))
                .split("### Sign-on", -1)[1]
                .split("```\\w*\n", -1);
        String front = "127.0.0.1:" + Ports.free();
        var turnlog = new Launcher(homes);
        try (var issuer = new Issuer()) {
            issuer.person = "{'sub':'1','email':'kim@example.com','groups':['payments']}";
            issuer.lifeSeconds = 15;
            Path tokens =
                    Files.writeString(homes.resolve("tokens"), manual[1].replace("https://id.example.com", issuer.url));
            try (Launcher.Running server = turnlog.start(
                            "run", "--codex-home", homes + "/{owner}/{team}", "--port", 0, "--token-file", tokens);
                    Launcher.Running proxy = new Launcher(homes)
                            .with("OAUTH2_PROXY_CLIENT_SECRET", UUID.randomUUID())
                            .with(
                                    "OAUTH2_PROXY_COOKIE_SECRET",
                                    Hashes.uuid("cookie").substring(4))
                            .spawn(List.of(
                                    "sh",
                                    "-c",
                                    "exec .tools/proxies/bin/"
                                            + manual[3]
                                                    .strip()
                                                    .replace("https://id.example.com", issuer.url)
                                                    .replace("http://127.0.0.1:8080", urlOf(server))
                                            + " --http-address " + front
                                            + " --cookie-secure=false --cookie-refresh 5s"))) {
                Wait.until(() -> {
                    assertThat(proxy.process().isAlive())
                            .as(proxy.out() + proxy.err())
                            .isTrue();
                    return proxy.out().contains("Cookie settings");
                });
                Wait.untilAsserted(
                        () -> assertThatNoException().isThrownBy(() -> page.navigate("http://" + front + "/")));
                Wait.untilAsserted(
                        () -> assertThat(texts("#list b")).containsExactlyInAnyOrder("payroll", "of the team"));
                at("#list a", "payroll").click();
                awaitText(".message", "Done");
                assertThat(page.isVisible("#login")).isFalse();

                // The token expires, and the page gets another by itself.
                page.waitForRequest(request -> request.url().contains("/authorize"), () -> {});
                page.waitForSelector("#list b");
                Script.write(
                        own.path(home),
                        new String(own.turns("more").bytes(), UTF_8)
                                .replace("Done", "Edited")
                                .getBytes(UTF_8));
                page.navigate("http://" + front + "/#/thread/" + own.id);
                awaitText(".top", "was rewritten at", "--revision 1");
                assertThat(page.isVisible("#login")).isFalse();
                assertThat(turnlog.ok("audit", "--who", "kim@example.com", "--thread", own.id)
                                .out())
                        .contains("kim@example.com  read  /ws  " + own.id);
                assertThat(turnlog.ok("audit", "--thread", Script.id(3)).out()).isEmpty();
                page.navigate("about:blank");
            }
        }
    }
}
