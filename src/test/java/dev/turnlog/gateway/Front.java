package dev.turnlog.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.runtime.broker.Ports;
import dev.turnlog.testing.Launcher;
import dev.turnlog.testing.Wait;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IORunnable;

/** What stands between a company's host and its gateway: a proxy that asks for a login, and caddy with an authority of its own. */
final class Front implements AutoCloseable {
    final String url;
    final Path authority;
    final AtomicInteger tunnels = new AtomicInteger();

    /** So many of the next tunnels are cut in the middle of a large request. */
    final AtomicInteger cuts = new AtomicInteger();

    private final int port = Ports.free();
    private final String login = "kim:" + UUID.randomUUID();
    private final ServerSocket proxy = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Launcher.Running caddy;

    Front(Path folder, int gatewayPort) throws IOException {
        url = "https://" + FleetManual.NAME + ":" + port;
        authority = folder.resolve("caddy/pki/authorities/local/root.crt");
        Path file = Files.writeString(
                folder.resolve("Caddyfile"), """
                {
                  admin off
                  skip_install_trust
                  auto_https disable_redirects
                  default_bind 127.0.0.1
                  storage file_system %s
                }
                %s, https://localhost:%d {
                  tls internal
                  reverse_proxy 127.0.0.1:%d
                }
                """.formatted(folder.resolve("caddy"), url, port, gatewayPort));
        caddy = new Launcher(folder).spawn(List.of(".tools/proxies/bin/caddy", "run", "--config", file.toString()));
        Wait.until(() -> caddy.err().split("certificate obtained", -1).length == 3);
        inBackground(() -> {
            while (true) {
                Socket client = proxy.accept();
                inBackground(() -> tunnel(client));
            }
        });
    }

    String proxyUrl() {
        return "http://" + login + "@127.0.0.1:" + proxy.getLocalPort();
    }

    private void inBackground(IORunnable work) {
        threads.execute(() -> {
            try {
                work.run();
            } catch (IOException ended) { // A closed socket is how each of these ends.
            }
        });
    }

    private void tunnel(Socket client) throws IOException {
        try (client;
                var server = new Socket(InetAddress.getLoopbackAddress(), port)) {
            // A client sends nothing after its head until it is answered, so this reads no further.
            List<String> head = new BufferedReader(new InputStreamReader(client.getInputStream(), UTF_8))
                    .lines()
                    .takeWhile(line -> !line.isEmpty())
                    .toList();
            boolean isAllowed = head.get(0).startsWith("CONNECT " + FleetManual.NAME + ":" + port + " ")
                    && head.contains(
                            "Proxy-Authorization: Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                    && head.stream().noneMatch(line -> line.contains("Bearer"));
            client.getOutputStream()
                    .write((isAllowed ? "HTTP/1.1 200 OK\r\n\r\n" : "HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n")
                            .getBytes(UTF_8));
            if (isAllowed) {
                tunnels.incrementAndGet();
                inBackground(() -> server.getInputStream().transferTo(client.getOutputStream()));
                long length = cuts.getAndUpdate(left -> Math.max(0, left - 1)) > 0 ? 100_000 : -1;
                IOUtils.copyLarge(client.getInputStream(), server.getOutputStream(), 0, length);
            }
        }
    }

    @Override
    public void close() throws IOException {
        try (caddy;
                proxy) {
            threads.shutdownNow();
        }
    }
}
