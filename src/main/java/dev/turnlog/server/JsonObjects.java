package dev.turnlog.server;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.turnlog.read.format.JsonFormat;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/** Makes the bytes of an answer or a frame. */
final class JsonObjects {
    private JsonObjects() {}

    /** Writes an object's fields: turnlog's own shapes through the format, and plain values through its generator. */
    interface Fields {
        void write(JsonFormat format, JsonGenerator json) throws IOException;
    }

    static byte[] of(JsonFormat.Variant variant, Fields fields) {
        var bytes = new ByteArrayOutputStream();
        var format = new JsonFormat(bytes, variant);
        format.object(json -> fields.write(format, json));
        return bytes.toByteArray();
    }
}
