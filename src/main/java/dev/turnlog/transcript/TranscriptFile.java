package dev.turnlog.transcript;

import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.turnlog.model.Sighting;
import dev.turnlog.records.FileState;
import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.io.input.BoundedInputStream;

/** A plain or zstd-compressed transcript, with the size that it had when it was last seen. */
public final class TranscriptFile {

    /** A compressed file may expand to this many bytes or to {@link #EXPANSION} times its size, whichever is more. */
    private static final long EXPANDED_BYTES = 1L << 30;

    private static final long EXPANSION = 1000;

    /** A shipper holds no longer line in its small heap. It reads that one a second time, as a stream. */
    public static final int HELD_BYTES = 1 << 20;

    private final SourceFile found;
    private final TranscriptName name;
    private long length = -1;

    public TranscriptFile(SourceFile found) {
        this(found, found.root().layout().nameOf(found.path()));
    }

    private TranscriptFile(SourceFile found, TranscriptName name) {
        this.found = found;
        this.name = name;
    }

    /** The file at the same path, as it is now. */
    public TranscriptFile seenAgain(SourceFile now) {
        return new TranscriptFile(now, name);
    }

    public SourceFile found() {
        return found;
    }

    public TranscriptName name() {
        return name;
    }

    public boolean isCompressed() {
        return !name.plainName().equals(found.fileName());
    }

    public FileState state(String host) {
        boolean archived = found.root().layout().isArchived(found.root().path(), found.path());
        return new FileState(new Sighting(host, found.shownPath(), archived), found.size(), found.modified() / 1000);
    }

    public InputStream open() throws IOException {
        InputStream file = SourceFile.open(found.path());
        return isCompressed() ? new ZstdInputStreamNoFinalizer(file) : file;
    }

    public InputStream open(long from, long to) throws IOException {
        InputStream in = open();
        try {
            in.skipNBytes(from);
        } catch (IOException cut) {
            in.close();
            throw cut;
        }
        return BoundedInputStream.builder()
                .setInputStream(in)
                .setMaxCount(to - from)
                .get();
    }

    /** Returns the uncompressed length. This decompresses the whole file, so no part of a corrupt one is ever sent. */
    public long length() throws IOException {
        if (length < 0) {
            length = isCompressed() ? expandedLength() : found.size();
        }
        return length;
    }

    /** Up to so many of its first bytes. */
    public byte[] start(int bytes) throws IOException {
        try (InputStream in = open()) {
            return in.readNBytes(bytes);
        } catch (ZstdIOException e) {
            throw corrupt(e);
        }
    }

    private long expandedLength() throws IOException {
        long limit = Math.max(EXPANDED_BYTES, found.size() * EXPANSION);
        try (InputStream in = open()) {
            byte[] buffer = new byte[128 << 10];
            long total = 0;
            for (int read = 0; read >= 0 && total <= limit; read = in.read(buffer)) {
                total += read;
            }
            if (total > limit) {
                throw new RefusedFile("it expands to more than " + limit + " bytes");
            }
            return total;
        } catch (ZstdIOException e) {
            throw corrupt(e);
        }
    }

    private static RefusedFile corrupt(ZstdIOException e) {
        return new RefusedFile("corrupt or cut short as zstd: " + e.getMessage());
    }
}
