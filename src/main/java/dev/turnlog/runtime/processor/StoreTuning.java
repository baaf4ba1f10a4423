package dev.turnlog.runtime.processor;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.commons.io.function.Uncheck;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.Priority;

/** Bounds RocksDB's memory, which is outside the heap, and compresses its files. Streams does neither by default. */
public final class StoreTuning implements RocksDBConfigSetter {
    private static final class Shared {
        static final Cache CACHE = new LRUCache(16 << 20);
        static final CompressionOptions QUICKEST = new CompressionOptions().setLevel(1);
    }

    /** By default each process that is killed would leave a copy of the native library in the temporary folder. */
    static void unpackInto(Path folder) {
        Uncheck.run(() -> org.rocksdb.NativeLibraryLoader.getInstance()
                .loadLibrary(Files.createDirectories(folder).toString()));
        // A library that is loaded needs its file no more.
        Uncheck.run(() -> Utils.delete(folder.toFile()));
    }

    @Override
    public void setConfig(String store, Options options, Map<String, Object> configs) {
        // Stores fill at one pace and so merge their files at one time, which would take all cores from live lines.
        // A low priority would not do: on a busy machine the merging would starve, and RocksDB would stop all writes.
        options.getEnv()
                .setBackgroundThreads(Math.max(1, Runtime.getRuntime().availableProcessors() / 2), Priority.LOW);
        var table = (BlockBasedTableConfig) options.tableFormatConfig();
        options.setTableFormatConfig(table.setBlockCache(Shared.CACHE).setBlockSize(64 << 10))
                .setWriteBufferSize(8 << 20)
                .setMaxWriteBufferNumber(2)
                // Most rows are never read or written again, so large blocks and rare merges cost little and save much.
                .setLevel0FileNumCompactionTrigger(30)
                .setLevel0SlowdownWritesTrigger(60)
                .setLevel0StopWritesTrigger(90)
                .setCompressionType(CompressionType.ZSTD_COMPRESSION)
                .setCompressionOptions(Shared.QUICKEST);
    }

    @Override
    public void close(String store, Options options) {}
}
