package dev.turnlog.server;

import static java.util.Objects.requireNonNullElse;

import dev.turnlog.ops.AuditLog;
import java.net.InetAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where the server listens, and which requests it accepts.
 *
 * @param tokens null only on loopback
 * @param audit where reads are recorded, if they are. The server closes it.
 * @param allowedHosts the names, besides localhost and plain addresses, that the server is reached by
 */
public record Access(
        InetAddress address,
        int port,
        @Nullable TokenFile tokens,
        Set<String> allowedHosts,
        @Nullable AuditLog audit) {
    private static final Pattern HOST = Pattern.compile("(\\[[0-9a-f:.]+]|[a-z0-9._-]+)(:\\d{1,5})?");
    private static final Pattern ADDRESS = Pattern.compile("\\[.*|[0-9.]+");

    public Access(InetAddress address, int port, @Nullable TokenFile tokens, Set<String> allowedHosts) {
        this(address, port, tokens, allowedHosts, null);
    }

    public Access {
        if (tokens == null && !address.isLoopbackAddress()) {
            throw new IllegalArgumentException("an address other than loopback needs tokens");
        }
    }

    /**
     * Checks the Host header. Without that, a web page could point its own name at this machine and read the history.
     */
    boolean allowsHost(@Nullable String header) {
        Matcher host = HOST.matcher(requireNonNullElse(header, "").toLowerCase(Locale.ROOT));
        return host.matches()
                && (host.group(1).equals("localhost")
                        || ADDRESS.matcher(host.group(1)).matches()
                        || allowedHosts.contains(host.group(1)));
    }

    public Access recordedIn(AuditLog log) {
        return new Access(address, port, tokens, allowedHosts, log);
    }

    /** The token in an Authorization header. */
    static @Nullable String bearerIn(@Nullable String header) {
        return header == null ? null : header.replaceFirst("(?i)^Bearer +", "");
    }

    boolean allowsOrigin(@Nullable String origin, @Nullable String host) {
        if (origin == null) {
            return true;
        }
        String authority = origin.toLowerCase(Locale.ROOT).replaceFirst("^https?://", "");
        return authority.equalsIgnoreCase(host) || allowedHosts.contains(authority.replaceFirst(":\\d+$", ""));
    }

    /** What a token may read, by the file as it was last read. It is empty for a wrong token, and may have expired. */
    Optional<Pass> passOf(@Nullable String given) {
        return tokens == null
                ? Optional.of(Pass.WITHOUT_LOGIN)
                : Optional.ofNullable(given).flatMap(tokens::passOf);
    }

    void rereadTokens() {
        if (tokens != null) {
            tokens.refresh();
        }
    }

    @Override
    public String toString() {
        return address.getHostAddress() + ":" + port;
    }
}
