package dev.turnlog.ingest.remote;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.support.WrongInput;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** How this host reaches a gateway: its address, any proxy on the way, and the certificate authorities that it trusts. */
public final class HttpRoute {
    private static final Pattern LOOPBACK =
            Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]", Pattern.CASE_INSENSITIVE);
    private static final Duration CONNECTING = Duration.ofSeconds(10);

    final String url;
    final HttpClient client;
    private final @Nullable String proxyLogin;

    /**
     * Throws a {@link WrongInput} for an address that a token must not be sent to.
     *
     * @param authorities a PEM file of certificates to trust besides Java's own
     */
    public HttpRoute(String url, @Nullable Path authorities, Map<String, String> environment) throws IOException {
        URI gateway = parsed(url, "the gateway's address is like https://turnlog.example.com");
        boolean isLocal = LOOPBACK.matcher(gateway.getHost()).matches();
        if (gateway.getRawUserInfo() != null || gateway.getRawQuery() != null || gateway.getRawFragment() != null) {
            throw new WrongInput(
                    "the gateway's address has no login, query or fragment; the token goes in TURNLOG_TOKEN");
        }
        boolean isSecure = gateway.getScheme().equalsIgnoreCase("https");
        if (!isSecure && !isLocal) {
            throw new WrongInput("a token is not sent over plain HTTP to another machine; use https://");
        }
        URI proxy = isSecure ? proxyFor(gateway, environment) : null;
        this.url = url.replaceFirst("/+$", "");
        this.proxyLogin = proxy == null || proxy.getUserInfo() == null
                ? null
                : "Basic "
                        + Base64.getEncoder().encodeToString(proxy.getUserInfo().getBytes(UTF_8));
        if (proxyLogin != null) {
            // Java would otherwise leave this login out when it asks for a tunnel.
            System.setProperty("jdk.http.auth.tunneling.disabledSchemes", "");
        }
        // Its answers are small and only copied, so they need no pool of threads.
        HttpClient.Builder builder = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(CONNECTING)
                .executor(Runnable::run)
                .proxy(
                        proxy == null
                                ? HttpClient.Builder.NO_PROXY
                                : ProxySelector.of(InetSocketAddress.createUnresolved(
                                        proxy.getHost(), proxy.getPort() < 0 ? 80 : proxy.getPort())));
        this.client = (authorities == null ? builder : builder.sslContext(trusting(authorities))).build();
    }

    private static URI parsed(String text, String otherwise) {
        try {
            URI uri = new URI(text);
            if (uri.getHost() != null && String.valueOf(uri.getScheme()).matches("(?i)https?")) {
                return uri;
            }
        } catch (URISyntaxException wrong) {
            // Its message would quote any password.
        }
        throw new WrongInput(otherwise);
    }

    private static @Nullable URI proxyFor(URI gateway, Map<String, String> environment) {
        String proxy = variable("HTTPS_PROXY", environment);
        String host = "." + gateway.getHost().toLowerCase(Locale.ROOT);
        boolean isExempt = Pattern.compile("[,\\s]+")
                .splitAsStream(variable("NO_PROXY", environment).toLowerCase(Locale.ROOT))
                .map(name -> name.replaceFirst(":" + (gateway.getPort() < 0 ? 443 : gateway.getPort()) + "$", ""))
                .anyMatch(name -> name.equals("*") || host.endsWith("." + name.replaceFirst("^\\*?\\.", "")));
        if (proxy.isEmpty() || isExempt) {
            return null;
        }
        String rule = "HTTPS_PROXY is like http://proxy.example.com:3128";
        URI named = parsed(proxy.contains("://") ? proxy : "http://" + proxy, rule);
        if (!named.getScheme().equalsIgnoreCase("http")) {
            throw new WrongInput(rule);
        }
        return named;
    }

    /** As with curl, the name in lower case comes first. */
    private static String variable(String name, Map<String, String> environment) {
        return environment
                .getOrDefault(name.toLowerCase(Locale.ROOT), environment.getOrDefault(name, ""))
                .strip();
    }

    private static SSLContext trusting(Path authorities) throws IOException {
        try (InputStream pem = Files.newInputStream(authorities)) {
            var certificates = new ArrayList<Certificate>(
                    CertificateFactory.getInstance("X.509").generateCertificates(pem));
            if (certificates.isEmpty()) {
                throw new CertificateException("it is empty");
            }
            var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init((KeyStore) null);
            certificates.addAll(List.of(((X509TrustManager) trust.getTrustManagers()[0]).getAcceptedIssuers()));
            var store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate : certificates) {
                store.setCertificateEntry("authority-" + store.size(), certificate);
            }
            trust.init(store);
            var context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new WrongInput(authorities + " is no PEM file of certificates", e);
        }
    }

    HttpRequest.Builder request(String pathAndQuery) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url + pathAndQuery));
        return proxyLogin == null ? request : request.header("Proxy-Authorization", proxyLogin);
    }
}
