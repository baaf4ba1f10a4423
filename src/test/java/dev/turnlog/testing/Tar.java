package dev.turnlog.testing;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.io.function.Uncheck;

/** Writes tar archives, also such as no tar program would. */
public final class Tar {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final TarArchiveOutputStream tar = new TarArchiveOutputStream(bytes, 512, "UTF-8");

    public Tar() {
        tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
    }

    public Tar file(String name, byte[] content) {
        return entry(new TarArchiveEntry(name, true), content);
    }

    public Tar rollout(String home, Script script) {
        return file(script.path(Path.of(home)).toString(), script.bytes());
    }

    public Tar special(String name, byte type, String target) {
        var entry = new TarArchiveEntry(name, type);
        entry.setLinkName(target);
        return entry(entry, new byte[0]);
    }

    public Tar withHeader(int bytes) {
        var entry = new TarArchiveEntry("file");
        entry.addPaxHeader("comment", "x".repeat(bytes));
        return entry(entry, new byte[0]);
    }

    private Tar entry(TarArchiveEntry entry, byte[] content) {
        entry.setSize(content.length);
        Uncheck.run(() -> {
            tar.putArchiveEntry(entry);
            tar.write(content);
            tar.closeArchiveEntry();
        });
        return this;
    }

    public byte[] plain() {
        Uncheck.run(tar::close);
        return bytes.toByteArray();
    }

    public byte[] gzipped() {
        var packed = new ByteArrayOutputStream();
        try (var out = new GZIPOutputStream(packed)) {
            out.write(plain());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return packed.toByteArray();
    }
}
