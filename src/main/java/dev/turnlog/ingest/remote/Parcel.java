package dev.turnlog.ingest.remote;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.turnlog.records.Topic;
import dev.turnlog.records.avro.Codec;
import dev.turnlog.support.Limits;
import dev.turnlog.support.WrongInput;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record as it travels between a shipper and a gateway. A null value is a tombstone. */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Parcel(Topic topic, String key, byte @Nullable [] value) {
    private static final int KEY_BYTES = 1000;

    public static Parcel of(Topic topic, String key, @Nullable Object value) {
        return new Parcel(topic, key, value == null ? null : Codec.encode(value));
    }

    /** No less than it takes in a request. */
    public int size() {
        return 32 + 3 * key.length() + (value == null ? 0 : value.length);
    }

    static Topic topicNamed(String suffix) {
        return Topic.withSuffix(suffix).orElseThrow(() -> new WrongInput("a record names no topic"));
    }

    /** The body of a request. */
    public static byte[] pack(List<Parcel> parcels) throws IOException {
        var bytes = new ByteArrayOutputStream(
                parcels.stream().mapToInt(Parcel::size).sum());
        var out = new DataOutputStream(bytes);
        for (Parcel parcel : parcels) {
            out.writeUTF(parcel.topic.suffix());
            out.writeUTF(parcel.key);
            out.writeInt(parcel.value == null ? -1 : parcel.value.length);
            out.write(requireNonNullElse(parcel.value, new byte[0]));
        }
        return parcels.isEmpty() ? new byte[0] : Zstd.compress(bytes.toByteArray(), 1);
    }

    /** The size that a body says its records have. It is negative if the body does not say. */
    public static long sizeOf(byte[] body) {
        return body.length == 0 ? 0 : Zstd.getFrameContentSize(body);
    }

    /** Throws a {@link WrongInput} for a body that is damaged or too large. */
    public static List<Parcel> unpack(byte[] body) {
        var parcels = new ArrayList<Parcel>();
        long size = sizeOf(body);
        if (size < 0 || size > Protocol.REQUEST_BYTES) {
            throw new WrongInput(
                    "the body is one zstd frame that states its size, of at most " + Protocol.REQUEST_BYTES + " bytes");
        }
        try {
            var in = new DataInputStream(
                    new ByteArrayInputStream(size == 0 ? new byte[0] : Zstd.decompress(body, (int) size)));
            while (in.available() > 0) {
                Topic topic = topicNamed(in.readUTF());
                String key = in.readUTF();
                int length = in.readInt();
                if (key.length() > KEY_BYTES || length > Math.min(in.available(), Limits.VALUE_BYTES)) {
                    throw new WrongInput("a record is cut short or too large");
                }
                byte[] value = length < 0 ? null : new byte[length];
                in.readFully(requireNonNullElse(value, new byte[0]));
                parcels.add(new Parcel(topic, key, value));
            }
            return parcels;
        } catch (IOException | ZstdException damaged) {
            throw new WrongInput("the body is damaged", damaged);
        }
    }
}
