package dev.turnlog.records.avro;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;
import org.jspecify.annotations.Nullable;

/** Writes a value by its schema. Fields and branches are looked up once, where Avro's own writer does so for each value. */
interface ValueWriter {
    void write(@Nullable Object value, Encoder out) throws IOException, IllegalAccessException;

    @SuppressWarnings("EnumOrdinal") // A test holds each enum to the order of its schema's symbols.
    static ValueWriter of(Schema schema, RecordModel model) {
        return switch (schema.getType()) {
            case NULL -> (value, out) -> out.writeNull();
            case BOOLEAN -> (value, out) -> out.writeBoolean((Boolean) requireNonNull(value));
            case INT, LONG -> (value, out) -> out.writeLong(((Number) requireNonNull(value)).longValue());
            case DOUBLE -> (value, out) -> out.writeDouble((Double) requireNonNull(value));
            case STRING -> (value, out) -> out.writeString((String) value);
            case BYTES ->
                (value, out) -> {
                    var bytes = (ByteBuffer) requireNonNull(value);
                    out.writeBytes(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
                };
            case ENUM -> (value, out) -> out.writeEnum(((Enum<?>) requireNonNull(value)).ordinal());
            case ARRAY -> array(of(schema.getElementType(), model));
            case MAP -> map(of(schema.getValueType(), model));
            case UNION -> union(schema.getTypes(), model);
            case RECORD -> record(schema, model);
            default -> throw new IllegalArgumentException("no schema uses " + schema.getType());
        };
    }

    private static ValueWriter array(ValueWriter item) {
        return (value, out) -> {
            var items = (List<?>) requireNonNull(value);
            out.writeArrayStart();
            out.setItemCount(items.size());
            for (Object each : items) {
                out.startItem();
                item.write(each, out);
            }
            out.writeArrayEnd();
        };
    }

    private static ValueWriter map(ValueWriter item) {
        return (value, out) -> {
            var entries = (Map<?, ?>) requireNonNull(value);
            out.writeMapStart();
            out.setItemCount(entries.size());
            for (Map.Entry<?, ?> entry : entries.entrySet()) {
                out.startItem();
                out.writeString((String) entry.getKey());
                item.write(entry.getValue(), out);
            }
            out.writeMapEnd();
        };
    }

    /** A union is null first, if at all, and then one plain type or any number of records. */
    private static ValueWriter union(List<Schema> branches, RecordModel model) {
        ValueWriter[] writers =
                branches.stream().map(branch -> of(branch, model)).toArray(ValueWriter[]::new);
        Class<?>[] types = branches.stream()
                .map(branch -> branch.getType() == Schema.Type.RECORD ? model.classOf(branch) : Void.class)
                .toArray(Class<?>[]::new);
        return (value, out) -> {
            int branch = 0;
            while (value != null && branch < types.length - 1 && types[branch] != value.getClass()) {
                branch++;
            }
            out.writeIndex(branch);
            writers[branch].write(value, out);
        };
    }

    private static ValueWriter record(Schema schema, RecordModel model) {
        RecordModel.StoredField[] fields = schema.getFields().stream()
                .map(field -> model.field(model.classOf(schema), field.name()))
                .toArray(RecordModel.StoredField[]::new);
        ValueWriter[] writers = schema.getFields().stream()
                .map(field -> of(field.schema(), model))
                .toArray(ValueWriter[]::new);
        return (value, out) -> {
            for (int i = 0; i < fields.length; i++) {
                writers[i].write(fields[i].get(value), out);
            }
        };
    }
}
