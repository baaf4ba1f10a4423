package dev.turnlog.records.avro;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Avro's single-object encoding: a marker, the fingerprint of the schema, then the value. A class is written with
 * {@code schemas/<its name>.avsc}, and read with whichever schema wrote it. Those of earlier releases are
 * {@code schemas/former/<its name>.1.avsc}, {@code .2.avsc} and so on.
 */
public final class Codec {
    private static final int HEADER_BYTES = 10;

    /** The bytes C3 01, read with the low one first. */
    private static final short MARKER = 0x01C3;

    private static final ClassValue<Codec> CODECS = new ClassValue<>() {
        @Override
        protected Codec computeValue(Class<?> type) {
            return new Codec(type);
        }
    };

    /** Java looks a sealed type's subclasses up afresh each time. */
    private static final ClassValue<Class<?>[]> CANDIDATES = new ClassValue<>() {
        @Override
        protected Class<?>[] computeValue(Class<?> type) {
            return type.isSealed() ? type.getPermittedSubclasses() : new Class<?>[] {type};
        }
    };

    private static final ThreadLocal<Buffer> BUFFERS = ThreadLocal.withInitial(Buffer::new);

    private static final class Buffer {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);
        long encodes;
        long decodes;
    }

    /** How many values a Java thread has encoded and decoded. Unlike a time, that is the same on every machine. */
    public record Work(long encodes, long decodes) {}

    public static Work workOfThisThread() {
        return new Work(BUFFERS.get().encodes, BUFFERS.get().decodes);
    }

    /** A well-formed record whose schema this version does not have. A newer turnlog may have written it. */
    public static final class UnknownSchema extends Failure {
        private UnknownSchema(Class<?> type, long fingerprint) {
            super("a record has no " + type.getSimpleName() + " schema that this version knows (its fingerprint is "
                    + HexFormat.of().toHexDigits(fingerprint) + "); upgrade the program that reads it");
        }
    }

    private final Class<?> type;
    private final Schema schema;
    private final RecordModel model;
    private final long fingerprint;
    private final byte[] header;
    private final ValueWriter writer;
    private final ValueReader reader;

    /** The former schemas, by fingerprint. Most processes never need them, so they are loaded late. */
    private volatile @Nullable Map<Long, Schema> formerSchemas;

    private final Map<Schema, DatumReader<Object>> formerReaders = new ConcurrentHashMap<>();

    private Codec(Class<?> type) {
        this.type = type;
        schema = requireNonNull(load(type.getSimpleName()), type.getSimpleName());
        model = new RecordModel(type);
        fingerprint = SchemaNormalization.parsingFingerprint64(schema);
        header = ByteBuffer.allocate(HEADER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putShort(MARKER)
                .putLong(fingerprint)
                .array();
        writer = ValueWriter.of(schema, model);
        reader = ValueReader.of(schema, model);
    }

    private static @Nullable Schema load(String name) {
        try (InputStream in = Codec.class.getResourceAsStream("/dev/turnlog/schemas/" + name + ".avsc")) {
            return in == null
                    ? null
                    : new Schema.Parser().setValidateDefaults(false).parse(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private @Nullable Schema formerSchema(long written) {
        Map<Long, Schema> schemas = formerSchemas;
        if (schemas == null) {
            schemas = Stream.iterate(1, number -> number + 1)
                    .map(number -> load("former/" + type.getSimpleName() + "." + number))
                    .takeWhile(Objects::nonNull)
                    .collect(Collectors.toMap(SchemaNormalization::parsingFingerprint64, former -> former));
            formerSchemas = schemas;
        }
        return schemas.get(written);
    }

    static ValueReader readerOf(Schema former, Class<?> type) {
        Codec codec = CODECS.get(type);
        DatumReader<Object> resolving = codec.formerReaders.computeIfAbsent(
                former, unused -> codec.model.createDatumReader(former, codec.schema));
        return in -> resolving.read(null, in);
    }

    /** It is empty if today's schema wrote the bytes, which must be ones that {@link #decode} takes. */
    public static Optional<FormerValue> former(byte[] bytes, Class<?> type) {
        Codec codec = CODECS.get(type);
        long written = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(Short.BYTES);
        return Optional.ofNullable(written == codec.fingerprint ? null : codec.formerSchema(written))
                .map(former -> new GenericDatumReader<GenericRecord>(former))
                .map(reader -> new FormerValue((GenericRecord) read(in -> reader.read(null, in), bytes)));
    }

    public static byte[] encode(Object value) {
        Codec codec = CODECS.get(value.getClass());
        Buffer buffer = BUFFERS.get();
        buffer.encodes++;
        try {
            buffer.bytes.reset();
            buffer.encoder.writeFixed(codec.header);
            codec.writer.write(value, buffer.encoder);
            buffer.encoder.flush();
            return buffer.bytes.toByteArray();
        } catch (IOException | IllegalAccessException | RuntimeException e) {
            BUFFERS.remove();
            throw new IllegalArgumentException("a " + value.getClass().getSimpleName() + " does not fit its schema", e);
        }
    }

    /**
     * Decodes a value of the type or, for a sealed interface, of any of its records.
     *
     * @throws UnknownSchema if it is Avro of another schema, and a plain {@link Failure} for any other bytes
     */
    public static <T> T decode(byte[] bytes, Class<T> type) {
        ByteBuffer header = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        if (bytes.length < HEADER_BYTES || header.getShort() != MARKER) {
            throw new Failure("a record has no " + type.getSimpleName() + " schema that this version knows");
        }
        long written = header.getLong();
        Class<?>[] candidates = CANDIDATES.get(type);
        for (Class<?> candidate : candidates) {
            Codec codec = CODECS.get(candidate);
            if (codec.fingerprint == written) {
                return type.cast(read(codec.reader, bytes));
            }
        }
        for (Class<?> candidate : candidates) {
            Schema former = CODECS.get(candidate).formerSchema(written);
            if (former != null) {
                return type.cast(read(readerOf(former, candidate), bytes));
            }
        }
        throw new UnknownSchema(type, written);
    }

    /** Returns null for a record that a newer turnlog may have written. It suits topics that are read afresh each time. */
    public static <T> @Nullable T decodeIfKnown(byte[] bytes, Class<T> type) {
        try {
            return decode(bytes, type);
        } catch (UnknownSchema newer) {
            return null;
        }
    }

    private static Object read(ValueReader reader, byte[] bytes) {
        BUFFERS.get().decodes++;
        try {
            return requireNonNull(reader.read(
                    DecoderFactory.get().binaryDecoder(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES, null)));
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw new Failure("a record does not match its schema", e);
        }
    }

    /** Returns null for any bytes that it cannot decode. Whoever accounts for such a record uses {@link #decode}. */
    public static <T> @Nullable T decodeIfSound(byte @Nullable [] bytes, Class<T> type) {
        try {
            return bytes == null ? null : decode(bytes, type);
        } catch (Failure foreign) {
            return null;
        }
    }
}
