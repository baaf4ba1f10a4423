package dev.turnlog.records.avro;

import static java.util.Objects.requireNonNull;

import dev.turnlog.support.Inlined;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.avro.io.ResolvingDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Lets Avro read plain records and state classes, by the names of their fields. So the rules need no generated
 * classes and no mapping, and a schema can only ever name a class that its root type refers to.
 */
final class RecordModel extends GenericData {
    private static final String NAMESPACE = "dev.turnlog.";

    private final Map<String, Class<?>> classes = new HashMap<>();
    private final Map<Class<?>, Layout> layouts = new HashMap<>();

    private record Layout(Constructor<?> constructor, Map<String, StoredField> fields) {}

    /** A field of a class, or of one of the class's {@link Inlined} groups. */
    record StoredField(@Nullable Field group, Field field) {
        @Nullable
        Object get(@Nullable Object instance) throws IllegalAccessException {
            return field.get(group == null ? instance : group.get(instance));
        }

        void set(Object instance, @Nullable Object value) throws IllegalAccessException {
            field.set(group == null ? instance : group.get(instance), value);
        }
    }

    RecordModel(Class<?> root) {
        setFastReaderEnabled(false);
        try {
            learn(root);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(root + " cannot be stored", e);
        }
    }

    private void learn(Type type) throws ReflectiveOperationException {
        if (type instanceof ParameterizedType generic) {
            for (Type argument : generic.getActualTypeArguments()) {
                learn(argument);
            }
        }
        if (!(type instanceof Class<?> c)
                || !c.getName().startsWith(NAMESPACE)
                || classes.put(c.getSimpleName(), c) != null) {
            return;
        }
        if (c.isInterface()) {
            for (Class<?> permitted : c.getPermittedSubclasses()) {
                learn(permitted);
            }
        } else if (!c.isEnum()) {
            var fields = new HashMap<String, StoredField>();
            learnFields(c, null, fields);
            Constructor<?> constructor = c.isRecord()
                    ? c.getDeclaredConstructor(Arrays.stream(c.getRecordComponents())
                            .map(RecordComponent::getType)
                            .toArray(Class<?>[]::new))
                    : c.getDeclaredConstructor();
            constructor.setAccessible(true);
            layouts.put(c, new Layout(constructor, fields));
        }
    }

    private void learnFields(Class<?> type, @Nullable Field group, Map<String, StoredField> fields)
            throws ReflectiveOperationException {
        for (Field field : type.getDeclaredFields()) {
            if (Modifier.isStatic(field.getModifiers())) {
                continue;
            }
            field.setAccessible(true);
            if (field.isAnnotationPresent(Inlined.class)) {
                learnFields(field.getType(), field, fields);
            } else {
                fields.put(field.getName(), new StoredField(group, field));
                learn(field.getGenericType());
            }
        }
    }

    /** The class that a named schema stands for. */
    Class<?> classOf(Schema named) {
        return requireNonNull(classes.get(named.getName()), named.getName());
    }

    StoredField field(Class<?> type, String name) {
        return requireNonNull(requireNonNull(layouts.get(type)).fields().get(name), name);
    }

    @Override
    public Object createEnum(String symbol, Schema schema) {
        return classOf(schema).getEnumConstants()[schema.getEnumOrdinal(symbol)];
    }

    @Override
    public DatumReader<Object> createDatumReader(Schema writer, Schema reader) {
        return new GenericDatumReader<>(writer, reader, this) {
            @Override
            protected Object readRecord(Object old, Schema expected, ResolvingDecoder in) throws IOException {
                var values = new Object[expected.getFields().size()];
                for (Schema.Field field : in.readFieldOrder()) {
                    values[field.pos()] = read(null, field.schema(), in);
                }
                return makerOf(expected).apply(values);
            }

            @Override
            protected Object readString(Object old, Schema expected, Decoder in) throws IOException {
                return in.readString();
            }

            @Override
            protected Object newArray(Object old, int size, Schema schema) {
                return new ArrayList<>();
            }

            @Override
            protected Object newMap(Object old, int size) {
                return new TreeMap<String, Object>();
            }
        };
    }

    /** Makes an instance from the values of a schema's fields, in their order. */
    Function<Object[], Object> makerOf(Schema schema) {
        Class<?> type = classOf(schema);
        Constructor<?> constructor = requireNonNull(layouts.get(type)).constructor();
        boolean isRecord = type.isRecord();
        StoredField[] fields = schema.getFields().stream()
                .map(field -> field(type, field.name()))
                .toArray(StoredField[]::new);
        return values -> {
            try {
                if (isRecord) {
                    return constructor.newInstance(values);
                }
                Object state = constructor.newInstance();
                for (int i = 0; i < fields.length; i++) {
                    fields[i].set(state, values[i]);
                }
                return state;
            } catch (ReflectiveOperationException e) {
                throw new LinkageError(schema.getName(), e);
            }
        };
    }
}
