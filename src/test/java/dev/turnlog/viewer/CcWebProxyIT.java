package dev.turnlog.viewer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Script;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The manual's lines for serving cc-web's page, with the real Caddy. cc-web has no licence, so a few lines stand in for its page. */
class CcWebProxyIT extends Browsing {
    @Test
    void aPageFromTheProxyGetsItsListOverTheSocket(@TempDir Path site) throws Exception {
        Script.legacy(1).turns("listed").write(folder);
        Script.write(site.resolve("cc-web/public/index.html"), """
 <body><script>
 const socket = new WebSocket(`ws://${location.host}/ws`);
 socket.onopen = () => socket.send(JSON.stringify({type: "auth", password: location.hash.slice(1)}));
 socket.onmessage = ({data}) => {
   const frame = JSON.parse(data);
   if (frame.type === "auth_result") socket.send(JSON.stringify({type: "get_codex_config"}));
   if (frame.type === "session_list") document.body.textContent = frame.sessions.map(session => session.title);
 };
 </script>""".getBytes(UTF_8));
        String front = "http://127.0.0.1:" + Ports.free();
        String manual = Files.readString(Path.of("docs/api.md"))
                .split("### cc-web's own page", -1)[1]
                .split("```\\w*\n", -1)[1];
        Path config = Files.writeString(
                site.resolve("Caddyfile"),
                "{\nadmin off\ndefault_bind 127.0.0.1\n}\n"
                        + manual.replace("chat.example.com", front)
                                .replace("127.0.0.1:8080", url)
                                .replace("/srv", site.toString()));

        try (Launcher.Running proxy =
                new Launcher(site).spawn(List.of(".tools/proxies/bin/caddy", "run", "--config", config.toString()))) {
            proxy.awaitErr("serving initial configuration");
            page.navigate(front + "/#" + signInLink.replaceFirst(".*=", ""));
            awaitTexts("body", "listed");
        }
    }
}
