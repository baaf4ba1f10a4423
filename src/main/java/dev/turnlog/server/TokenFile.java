package dev.turnlog.server;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The tokens in force: those of the file when it was last whole and valid. */
public final class TokenFile {
    private final IdentityTokens identities = new IdentityTokens();
    private final Path file;
    private final Consumer<String> notices;

    /** A pipe can be read only once. */
    private final boolean rereadable;

    /** What the file last held, or null if it could not be read. */
    private byte @Nullable [] seen;

    private volatile Tokens tokens;
    private volatile boolean refused;

    /**
     * Reads the file. If it is not valid, this throws an {@link IllegalArgumentException} whose message is one line.
     *
     * @param notices takes a line for each later change, and for each that is refused
     */
    public TokenFile(Path file, Consumer<String> notices) throws IOException {
        this.file = file;
        this.notices = notices;
        this.rereadable = Files.isRegularFile(file);
        byte[] bytes = read(file);
        try {
            this.tokens = TokenParser.parse(bytes);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
        }
        this.seen = bytes;
    }

    private static byte[] read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(TokenParser.MAX_BYTES + 1);
        }
    }

    /** Takes any change. It compares the bytes, since a file's time and size miss a quick swap of one token. */
    synchronized void refresh() {
        if (!rereadable) {
            return;
        }
        byte[] bytes = readAgain();
        if (Arrays.equals(bytes, seen)) {
            return;
        }
        seen = bytes;
        if (bytes == null) {
            refuse("it is missing or cannot be read");
            return;
        }
        try {
            tokens = TokenParser.parse(bytes);
        } catch (IllegalArgumentException e) {
            refuse(String.valueOf(e.getMessage()));
            return;
        }
        refused = false;
        List<String> names = tokens.names();
        notices.accept(
                file + " has changed. Tokens in force: " + (names.isEmpty() ? "none" : String.join(", ", names)));
    }

    private byte @Nullable [] readAgain() {
        try {
            return Files.isRegularFile(file) ? read(file) : null;
        } catch (IOException unreadable) {
            return null;
        }
    }

    private void refuse(String cause) {
        refused = true;
        notices.accept(file + ": " + cause + "; the tokens from before stay in force");
    }

    Tokens tokens() {
        return tokens;
    }

    Optional<Pass> passOf(String token) {
        return tokens.passOf(token, identities);
    }

    /** Whether the file, as last read, is not what is in force. */
    boolean isRefused() {
        return refused;
    }
}
