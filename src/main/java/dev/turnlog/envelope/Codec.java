package dev.turnlog.envelope;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import dev.turnlog.model.Failure;
import java.io.IOException;
import java.io.InputStream;
import org.apache.avro.Schema;
import java.io.UncheckedIOException;
import static java.util.Objects.requireNonNull;

import org.apache.avro.AvroRuntimeException;
import org.apache.avro.SchemaNormalization;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;

/** Avro's single-object encoding. A class's schema is {@code schemas/<its name>.avsc}. */
public final class Codec {
    private static final int HEADER_BYTES = 10;

    private static final ClassValue<Codec> CODECS = new ClassValue<>() {
        @Override
        protected Codec computeValue(Class<?> type) {
            return new Codec(type);
        }
    };

    private final long fingerprint;
    private final BinaryMessageEncoder<Object> encoder;
    private final BinaryMessageDecoder<Object> decoder;

    private Codec(Class<?> type) {
        Schema schema = schemaOf(type);
        var model = new RecordModel(type);
        fingerprint = SchemaNormalization.parsingFingerprint64(schema);
        encoder = new BinaryMessageEncoder<>(model, schema, true);
        decoder = new BinaryMessageDecoder<>(model, schema);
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
        try {
            return CODECS.get(value.getClass()).encoder.encode(value).array();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Decodes a value of the type or, for a sealed interface, of any of its records. */
    public static <T> T decode(byte[] bytes, Class<T> type) {
        if (bytes.length >= HEADER_BYTES) {
            long named = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getLong(2);
            for (Class<?> candidate : type.isSealed() ? type.getPermittedSubclasses() : new Class<?>[] {type}) {
                Codec codec = CODECS.get(candidate);
                if (codec.fingerprint == named) {
                    return type.cast(codec.read(bytes));
                }
            }
        }
        throw new Failure("a record has no " + type.getSimpleName() + " schema that this version knows");
    }

    private Object read(byte[] bytes) {
        try {
            return decoder.decode(bytes);
        } catch (IOException | AvroRuntimeException e) {
            throw new Failure("a record does not match its schema", e);
        }
    }
}
