package dev.turnlog.streams.engine;

import static java.util.Objects.requireNonNull;

import dev.turnlog.records.Chunk;
import dev.turnlog.records.ContentStore;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Generation;
import dev.turnlog.records.Keys;
import dev.turnlog.records.Page;
import dev.turnlog.records.Payload;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Hashes;
import dev.turnlog.support.Limits;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One thread's rows and output, while one input record is applied. The keys are listed in docs/topics.md. */
final class ThreadUpdate implements ContentStore {
    /** Stands where a generation's id does, in the keys of the snapshot's messages. */
    static final String SAVED = "saved";

    final String id;
    final EngineOutput output;
    final ThreadState state;
    private final ByteStore rows;
    private final byte @Nullable [] storedState;
    private final Map<String, GenerationState> generations = new HashMap<>();

    ThreadUpdate(String id, ByteStore rows, EngineOutput output) {
        this.id = id;
        this.rows = rows;
        this.output = output;
        this.storedState = rows.get(id);
        this.state = storedState == null ? new ThreadState() : Codec.decode(storedState, ThreadState.class);
    }

    /** A key that sorts by its number. */
    static String key(String table, String generation, long number) {
        return table + "/" + generation + "/" + HexFormat.of().toHexDigits(number);
    }

    byte @Nullable [] bytes(String key) {
        return rows.get(id + "/" + key);
    }

    <T> @Nullable T get(String key, Class<T> type) {
        byte[] bytes = bytes(key);
        return bytes == null ? null : Codec.decode(bytes, type);
    }

    void putBytes(String key, byte @Nullable [] value) {
        rows.put(id + "/" + key, value);
    }

    void put(String key, @Nullable Object value) {
        putBytes(key, value == null ? null : Codec.encode(value));
    }

    /** The visitor gets keys without the thread's id. */
    void scan(String from, String to, ByteStore.Visitor visitor) {
        rows.scan(id + "/" + from, id + "/" + to, (key, value) -> visitor.visit(key.substring(id.length() + 1), value));
    }

    List<Slot> slots(String generation, long from, long to) {
        var slots = new ArrayList<Slot>();
        if (from < to) {
            scan(
                    key("slot", generation, from),
                    key("slot", generation, to - 1),
                    (key, value) -> slots.add(Codec.decode(value, Slot.class)));
        }
        return slots;
    }

    /** Chunks in turn, each read only when the one before it is used up. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes nothing else.
    InputStream stream(int count, IntFunction<ByteBuffer> chunk) {
        Iterator<ByteArrayInputStream> chunks = IntStream.range(0, count)
                .mapToObj(chunk)
                .map(bytes -> new ByteArrayInputStream(
                        bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining()))
                .iterator();
        return new SequenceInputStream(new Enumeration<InputStream>() {
            @Override
            public boolean hasMoreElements() {
                return chunks.hasNext();
            }

            @Override
            public InputStream nextElement() {
                return chunks.next();
            }
        });
    }

    ByteBuffer chunk(String key) {
        return requireNonNull(get(key, Chunk.class), key).bytes();
    }

    GenerationState generation(String generationId) {
        return generations.computeIfAbsent(
                generationId, key -> requireNonNull(get("generation/" + key, GenerationState.class)));
    }

    /** The generation's state, which is new if this is its first range. */
    GenerationState generation(String generationId, Generation generation) {
        if (!state.generations.contains(generationId)) {
            var fresh = new GenerationState();
            fresh.generation = generation;
            generations.put(generationId, fresh);
            state.generations.add(generationId);
            if (state.current == null) {
                state.current = generationId;
            }
        }
        return generation(generationId);
    }

    @Nullable
    GenerationState current() {
        return state.current == null ? null : generation(state.current);
    }

    /** The generations that have reached their file's end, greatest first. Only those can replace another. */
    List<GenerationState> whole() {
        return state.generations.stream()
                .map(this::generation)
                .filter(generation -> generation.reachedEnd)
                .sorted(GenerationState.ORDER.reversed())
                .toList();
    }

    void save(String generationId, GenerationState generation) {
        put("generation/" + generationId, generation);
    }

    void save() {
        byte[] encoded = Codec.encode(state);
        if (!Arrays.equals(encoded, storedState)) {
            rows.put(id, encoded);
        }
    }

    void send(Topic topic, String keySuffix, @Nullable Object value) {
        output.send(topic, id + keySuffix, value == null ? null : Codec.encode(value));
    }

    void deadLetter(DeadLetter letter) {
        output.send(Topic.DEAD_LETTERS, letter.key(), Codec.encode(letter));
    }

    @Override
    public Payload.Blob put(byte[] bytes) {
        var blob = new Payload.Blob(Hashes.sha256(bytes), bytes.length);
        String key = "content/" + blob.sha256();
        if (bytes(key) == null) {
            put(key, new Mark(bytes.length));
            for (int chunk = 0; chunk < blob.chunks(); chunk++) {
                int from = chunk * Limits.CHUNK_BYTES;
                var piece = ByteBuffer.wrap(bytes, from, Math.min(Limits.CHUNK_BYTES, bytes.length - from));
                output.send(Topic.CONTENT, Keys.content(id, blob.sha256(), chunk), Codec.encode(new Chunk(piece)));
            }
        }
        return blob;
    }

    @Override
    public Payload.Blob put(Page page) {
        return put(Codec.encode(page));
    }
}
