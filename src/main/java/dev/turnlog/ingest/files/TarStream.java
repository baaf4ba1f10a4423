package dev.turnlog.ingest.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.ingest.files.HomeArchive.Bounds;
import dev.turnlog.ingest.files.HomeArchive.TooLarge;
import dev.turnlog.transcript.RefusedFile;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.IOIntConsumer;
import org.apache.commons.io.function.IOSupplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.jspecify.annotations.Nullable;

/** Reads a tar archive, gzipped or not, within its bounds. Whatever is wrong with its bytes is a {@link RefusedFile}. */
final class TarStream implements Closeable {
    /** A long name or an extended header is held in memory. */
    private static final int HEADER_BYTES = 1 << 20;

    private final Bounds bounds;
    private final InputStream plain;
    private final TarArchiveInputStream tar;
    private final byte[] discarded = new byte[64 << 10];
    private long received;
    private long plainBytes;
    private long entryBytes;
    private long headerEnd = Long.MAX_VALUE;
    private boolean hasSeenEnd;

    TarStream(InputStream archive, Bounds bounds) throws IOException {
        this.bounds = bounds;
        var in = new BufferedInputStream(counted(archive, this::countReceived), 64 << 10);
        this.plain = counted(
                guarded(() -> {
                    in.mark(2);
                    byte[] magic = in.readNBytes(2);
                    in.reset();
                    return GzipCompressorInputStream.matches(magic, magic.length)
                            ? GzipCompressorInputStream.builder()
                                    .setInputStream(in)
                                    .setDecompressConcatenated(true)
                                    .get()
                            : in;
                }),
                this::countPlain);
        this.tar = new TarArchiveInputStream(plain, UTF_8.name()) {
            /** The library takes an archive that is cut between two entries for a whole one. */
            @Override
            protected boolean isEOFRecord(byte @Nullable [] record) {
                hasSeenEnd |= record != null && super.isEOFRecord(record);
                return super.isEOFRecord(record);
            }
        };
    }

    private static InputStream counted(InputStream in, IOIntConsumer counter) {
        return new ProxyInputStream(in) {
            @Override
            protected void afterRead(int count) throws IOException {
                counter.accept(Math.max(0, count));
            }

            @Override
            public long skip(long count) throws IOException {
                return IOUtils.skip(this, count);
            }

            @Override
            public boolean markSupported() {
                return false;
            }
        };
    }

    private void countReceived(int count) throws TooLarge {
        received += count;
        if (received > bounds.bytes()) {
            throw TooLarge.than(bounds);
        }
    }

    private void countPlain(int count) throws IOException {
        plainBytes += count;
        if (plainBytes > bounds.expandedBytes()) {
            throw expandsTooFar(bounds);
        }
        if (plainBytes > headerEnd) {
            throw new TooLarge("an entry's header is larger than " + HEADER_BYTES + " bytes");
        }
    }

    static TooLarge expandsTooFar(Bounds bounds) {
        return new TooLarge("the archive expands to more than " + bounds.expandedBytes() + " bytes");
    }

    /** It is null at the end, once all of the archive has proved to be whole. */
    @Nullable
    TarArchiveEntry next() throws IOException {
        while (tar.getCurrentEntry() != null && read(discarded) > 0) {
            // The rest of the entry before is not wanted.
        }
        headerEnd = plainBytes + HEADER_BYTES;
        TarArchiveEntry entry =
                guarded(() -> Optional.ofNullable(tar.getNextEntry())).orElse(null);
        headerEnd = Long.MAX_VALUE;
        if (entry == null ? !hasSeenEnd : !entry.isCheckSumOK()) {
            throw damaged();
        }
        if (entry == null) {
            // The checksum of gzip comes last.
            guarded(() -> IOUtils.consume(plain));
            return null;
        }
        // A sparse file is larger than its bytes in the archive.
        entryBytes += Math.min(entry.getRealSize(), bounds.expandedBytes() + 1);
        if (entryBytes > bounds.expandedBytes()) {
            throw expandsTooFar(bounds);
        }
        return entry;
    }

    /** Fills the buffer from the current entry, as far as that goes. */
    int read(byte[] buffer) throws IOException {
        return guarded(() -> tar.readNBytes(buffer, 0, buffer.length));
    }

    private static <T> T guarded(IOSupplier<T> reading) throws IOException {
        try {
            return reading.get();
        } catch (TooLarge e) {
            throw e;
        } catch (IOException | IllegalArgumentException | ArithmeticException e) {
            throw e.getCause() instanceof TooLarge limit ? limit : damaged();
        }
    }

    private static RefusedFile damaged() {
        return new RefusedFile("it is cut short or damaged, or is no tar archive, plain or gzipped");
    }

    @Override
    public void close() throws IOException {
        tar.close();
    }
}
