package dev.turnlog.testing;

import com.github.luben.zstd.Zstd;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Collection;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.utils.Utils;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FieldInfo;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.BytesRef;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.SstFileReaderIterator;

/**
 * Searches every file of a folder for a text: as it is, and decompressed if it is Kafka's, RocksDB's, Lucene's or a mirror's. It also finds
 * what those have deleted, aborted or overwritten. The text must be one word in lower case, as the index would keep it.
 */
public final class DiskSearch {

    private final String text;

    private DiskSearch(String text) {
        this.text = text;
    }

    /** The paths inside the folder that hold the text, or of which that cannot be ruled out. */
    public static SortedSet<String> find(Path folder, String text) throws IOException {
        var search = new DiskSearch(text);
        while (true) {
            var found = new TreeSet<String>();
            try (Stream<Path> paths = Files.walk(folder)) {
                for (Path path : paths.toList()) {
                    if (Files.isDirectory(path) ? search.inIndex(path) : search.inFile(path)) {
                        found.add(folder.relativize(path).toString());
                    }
                }
                return found;
            } catch (NoSuchFileException replaced) {
                // A running process has moved it, so the search begins again.
            } catch (UncheckedIOException e) {
                if (!(e.getCause() instanceof NoSuchFileException)) {
                    throw e;
                }
            }
        }
    }

    private boolean in(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1).contains(text);
    }

    private boolean in(ByteBuffer bytes) {
        return bytes != null && in(Utils.toArray(bytes));
    }

    private boolean in(BytesRef bytes) {
        return bytes != null && in(BytesRef.deepCopyOf(bytes).bytes);
    }

    private boolean inFile(Path file) throws IOException {
        String name = file.getFileName().toString();
        byte[] bytes = Files.readAllBytes(file);
        return in(bytes)
                || (name.matches("\\d{20}\\.log.*") && inSegment(bytes))
                || (file.getParent().endsWith("threads") && inFrames(bytes))
                || (name.endsWith(".sst") && inTable(file));
    }

    /** Every zstd frame in a mirror's file, found by its opening bytes. */
    private boolean inFrames(byte[] bytes) {
        String all = new String(bytes, StandardCharsets.ISO_8859_1);
        String magic = "(\u00b5/\u00fd";
        for (int at = all.indexOf(magic); at >= 0; at = all.indexOf(magic, at + 1)) {
            try {
                if (in(Zstd.decompressFrame(bytes, at))) {
                    return true;
                }
            } catch (com.github.luben.zstd.ZstdException noFrame) {
                // Other bytes can look like such an opening.
            }
        }
        return false;
    }

    private boolean inSegment(byte[] bytes) {
        for (var record : MemoryRecords.readableRecords(ByteBuffer.wrap(bytes)).records()) {
            if (in(record.key()) || in(record.value())) {
                return true;
            }
        }
        return false;
    }

    private boolean inTable(Path file) throws IOException {
        RocksDB.loadLibrary();
        try (var options = new org.rocksdb.Options();
                var reading = new ReadOptions();
                var table = new SstFileReader(options)) {
            table.open(file.toString());
            try (SstFileReaderIterator rows = table.newIterator(reading)) {
                long seen = 0;
                for (rows.seekToFirst(); rows.isValid(); rows.next(), seen++) {
                    if (in(rows.key()) || in(rows.value())) {
                        return true;
                    }
                }
                // The iterator would hide a value that a later row of the same file overwrites.
                return seen
                        < table.getTableProperties().getNumEntries()
                                - table.getTableProperties().getNumDeletions();
            }
        } catch (RocksDBException e) {
            throw Files.exists(file) ? new IOException(e) : new NoSuchFileException(file.toString());
        }
    }

    private boolean inIndex(Path folder) throws IOException {
        if (!Files.exists(folder.resolve("write.lock"))) {
            return false;
        }
        try (Directory directory = FSDirectory.open(folder);
                DirectoryReader index = DirectoryReader.open(directory)) {
            for (LeafReaderContext segment : index.leaves()) {
                if (inDocuments(segment.reader()) || inTerms(segment.reader())) {
                    return true;
                }
            }
            // A segment outside the last commit cannot be opened.
            Collection<String> read = index.getIndexCommit().getFileNames();
            return Stream.of(directory.listAll()).anyMatch(file -> file.startsWith("_") && !read.contains(file));
        }
    }

    private boolean inDocuments(LeafReader segment) throws IOException {
        StoredFields stored = segment.storedFields();
        for (int number = 0; number < segment.maxDoc(); number++) {
            for (IndexableField field : stored.document(number)) {
                if (in(field.binaryValue())
                        || String.valueOf(field.stringValue()).contains(text)) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean inTerms(LeafReader segment) throws IOException {
        for (FieldInfo field : segment.getFieldInfos()) {
            TermsEnum terms = Terms.getTerms(segment, field.name).iterator();
            for (BytesRef term = terms.next(); term != null; term = terms.next()) {
                if (in(term)) {
                    return true;
                }
            }
        }
        return false;
    }
}
