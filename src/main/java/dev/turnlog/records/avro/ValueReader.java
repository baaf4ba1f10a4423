package dev.turnlog.records.avro;

import java.io.IOException;
import java.util.ArrayList;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * Reads a value that today's schema wrote. Avro's own reader works out for each value how two schemas relate, which takes
 * most of its time, so only the former schemas are left to it.
 */
interface ValueReader {
    @Nullable
    Object read(Decoder in) throws IOException;

    static ValueReader of(Schema schema, RecordModel model) {
        return switch (schema.getType()) {
            case NULL -> in -> null;
            case BOOLEAN -> Decoder::readBoolean;
            case INT -> Decoder::readInt;
            case LONG -> Decoder::readLong;
            case DOUBLE -> Decoder::readDouble;
            case STRING -> Decoder::readString;
            case BYTES -> in -> in.readBytes(null);
            case ENUM -> {
                Object[] constants = model.classOf(schema).getEnumConstants();
                yield in -> constants[in.readEnum()];
            }
            case ARRAY -> array(of(schema.getElementType(), model));
            case MAP -> map(of(schema.getValueType(), model));
            case UNION -> {
                ValueReader[] branches = allOf(schema.getTypes().stream(), model);
                yield in -> branches[in.readIndex()].read(in);
            }
            case RECORD -> record(schema, model);
            default -> throw new IllegalArgumentException("no schema uses " + schema.getType());
        };
    }

    private static ValueReader[] allOf(Stream<Schema> schemas, RecordModel model) {
        return schemas.map(schema -> of(schema, model)).toArray(ValueReader[]::new);
    }

    private static ValueReader array(ValueReader item) {
        return in -> {
            var items = new ArrayList<@Nullable Object>();
            for (long left = in.readArrayStart(); left > 0; left = left > 1 ? left - 1 : in.arrayNext()) {
                items.add(item.read(in));
            }
            return items;
        };
    }

    private static ValueReader map(ValueReader item) {
        return in -> {
            var entries = new TreeMap<String, @Nullable Object>();
            for (long left = in.readMapStart(); left > 0; left = left > 1 ? left - 1 : in.mapNext()) {
                entries.put(in.readString(), item.read(in));
            }
            return entries;
        };
    }

    private static ValueReader record(Schema schema, RecordModel model) {
        ValueReader[] fields = allOf(schema.getFields().stream().map(Schema.Field::schema), model);
        Function<Object[], Object> maker = model.makerOf(schema);
        return in -> {
            var values = new Object[fields.length];
            for (int i = 0; i < fields.length; i++) {
                values[i] = fields[i].read(in);
            }
            return maker.apply(values);
        };
    }
}
