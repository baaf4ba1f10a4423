package dev.turnlog.records.avro;

import static java.util.Objects.requireNonNull;

import dev.turnlog.model.Failure;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.io.BinaryEncoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.EncoderFactory;

/** Avro's single-object encoding. A class's schema is {@code schemas/<its name>.avsc}. */
public final class Codec {
    private static final int HEADER_BYTES = 10;

    private static final ClassValue<Codec> CODECS = new ClassValue<>() {
        @Override
        protected Codec computeValue(Class<?> type) {
            return new Codec(type);
        }
    };

    private static final ThreadLocal<Buffer> BUFFERS = ThreadLocal.withInitial(Buffer::new);

    private static final class Buffer {
        final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        final BinaryEncoder encoder = EncoderFactory.get().binaryEncoder(bytes, null);
    }

    /** The marker, then the schema's fingerprint. */
    private final byte[] header;

    private final ValueWriter writer;
    private final DatumReader<Object> reader;

    private Codec(Class<?> type) {
        Schema schema = schemaOf(type);
        var model = new RecordModel(type);
        header = ByteBuffer.allocate(HEADER_BYTES)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 0xC3)
                .put((byte) 1)
                .putLong(SchemaNormalization.parsingFingerprint64(schema))
                .array();
        writer = ValueWriter.of(schema, model);
        reader = model.createDatumReader(schema, schema);
    }

    public static Schema schemaOf(Class<?> type) {
        String name = "/dev/turnlog/schemas/" + type.getSimpleName() + ".avsc";
        try (InputStream in = requireNonNull(Codec.class.getResourceAsStream(name), name)) {
            return new Schema.Parser().setValidateDefaults(false).parse(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static byte[] encode(Object value) {
        Codec codec = CODECS.get(value.getClass());
        Buffer buffer = BUFFERS.get();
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

    /** Decodes a value of the type or, for a sealed interface, of any of its records. */
    public static <T> T decode(byte[] bytes, Class<T> type) {
        if (bytes.length >= HEADER_BYTES) {
            for (Class<?> candidate : type.isSealed() ? type.getPermittedSubclasses() : new Class<?>[] {type}) {
                Codec codec = CODECS.get(candidate);
                if (Arrays.equals(codec.header, 0, HEADER_BYTES, bytes, 0, HEADER_BYTES)) {
                    return type.cast(codec.read(bytes));
                }
            }
        }
        throw new Failure("a record has no " + type.getSimpleName() + " schema that this version knows");
    }

    private Object read(byte[] bytes) {
        try {
            return reader.read(
                    null, DecoderFactory.get().binaryDecoder(bytes, HEADER_BYTES, bytes.length - HEADER_BYTES, null));
        } catch (IOException | AvroRuntimeException | IndexOutOfBoundsException | UnsupportedOperationException e) {
            throw new Failure("a record does not match its schema", e);
        }
    }
}
