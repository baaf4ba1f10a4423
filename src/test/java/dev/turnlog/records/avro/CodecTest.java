package dev.turnlog.records.avro;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.turnlog.model.Failure;
import dev.turnlog.model.MergeReport;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.NoteKind;
import dev.turnlog.model.Source;
import dev.turnlog.model.Usage;
import dev.turnlog.records.Chunk;
import dev.turnlog.records.DeadLetter;
import dev.turnlog.records.Entry;
import dev.turnlog.records.HostRecord;
import dev.turnlog.records.Input;
import dev.turnlog.records.Message;
import dev.turnlog.records.Note;
import dev.turnlog.records.Page;
import dev.turnlog.records.Part;
import dev.turnlog.records.Payload;
import dev.turnlog.records.Receipt;
import dev.turnlog.records.ShipperMemory;
import dev.turnlog.records.Title;
import dev.turnlog.testing.Ranges;
import dev.turnlog.testing.Script;
import java.io.File;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.message.BinaryMessageDecoder;
import org.apache.avro.message.BinaryMessageEncoder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the codec against Avro's own generic encoder and decoder, which know only the files in {@code schemas/}. */
class CodecTest {
    private static final int HEADER_BYTES = 10;
    private static final Payload.Blob BLOB = new Payload.Blob("ab12", 5_000_000_000L);
    private static final Title TITLE = new Title("t", "s", -3, null, "é");
    private static final Page PAGE = new Page(
            BLOB,
            List.of(
                    new Part.Text(new Payload.Inline("金额 😀\0")),
                    new Part.Reasoning(BLOB),
                    new Part.Image("image/png", BLOB, null, "c1"),
                    new Part.Image(null, null, new Payload.Inline("a.png"), null),
                    new Part.Tool("c1", "shell", new Payload.Inline(""), null, null),
                    new Part.Tool("c2", "exec", BLOB, BLOB, "c1"),
                    new Part.Result("c1", new Payload.Inline("out"))));
    private static final Message MESSAGE = new Message(
            "thread",
            "id",
            "assistant",
            Source.LIVE,
            300,
            "time",
            "turn",
            "native",
            -1L,
            "native key",
            "app key",
            "request",
            BLOB,
            MessageStatus.ABANDONED,
            new Usage(31, 7, 2),
            "text",
            PAGE);
    private static final Note NOTE = new Note("thread", "note", 7, NoteKind.REASONING, null, "turn", Page.EMPTY);

    private static Schema schema(String name) throws IOException {
        return new Schema.Parser().parse(new File("schemas", name + ".avsc"));
    }

    private static byte[] avroEncode(GenericRecord record) throws IOException {
        ByteBuffer encoded =
                new BinaryMessageEncoder<GenericRecord>(new GenericData(), record.getSchema()).encode(record);
        var bytes = new byte[encoded.remaining()];
        encoded.get(bytes);
        return bytes;
    }

    private static GenericRecord avroDecode(Object value) throws IOException {
        return new BinaryMessageDecoder<GenericRecord>(
                        new GenericData(), schema(value.getClass().getSimpleName()))
                .decode(Codec.encode(value));
    }

    static Stream<Object> values() {
        return Stream.of(
                MESSAGE,
                new Message.Builder("", "", "user", Source.NATIVE, 0).build(),
                NOTE,
                PAGE,
                TITLE,
                new Title("t", "s", Integer.MIN_VALUE, "time", "long ".repeat(900)),
                new Chunk(ByteBuffer.allocate(0)),
                new DeadLetter(
                        null,
                        "r",
                        "host",
                        "/path",
                        Long.MAX_VALUE,
                        Long.MIN_VALUE,
                        "cause",
                        ByteBuffer.wrap(new byte[] {0, -1, 127})),
                new DeadLetter("t", null, "host", "/path", 63, 64, "cause", null),
                new HostRecord.Heartbeat(
                        "host",
                        List.of("/b", "", "/a"),
                        1,
                        2,
                        true,
                        3,
                        4,
                        null,
                        1,
                        null,
                        List.of(),
                        0,
                        ShipperMemory.NONE,
                        false),
                new Receipt.Tally(
                        Integer.MAX_VALUE,
                        MergeReport.MergeMode.MERGED,
                        List.of(),
                        9,
                        Map.of("z", 1L, "a", -70L, "中", 0L),
                        "running"),
                Ranges.of(Script.legacy(1)).range(3, 41, true));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("values")
    void aValueComesBackEqual(Object value) {
        assertThat(Codec.decode(Codec.encode(value), value.getClass())).isEqualTo(value);
    }

    @Test
    void aValueIsTheMarkerTheFingerprintAndItsFields() throws IOException {
        byte[] bytes = Codec.encode(TITLE);
        assertThat(bytes).startsWith(0xC3, 0x01);
        assertThat(Arrays.copyOfRange(bytes, HEADER_BYTES, bytes.length))
                .containsExactly(2, 't', 2, 's', 5, 0, 4, 0xC3, 0xA9);
        assertThat(bytes)
                .isEqualTo(avroEncode(new GenericRecordBuilder(schema("Title"))
                        .set("threadId", "t")
                        .set("source", "s")
                        .set("ordinal", -3)
                        .set("updatedAt", null)
                        .set("name", "é")
                        .build()));
    }

    @Test
    void avroFindsEachFieldOfAMessageUnderItsName() throws IOException {
        GenericRecord read = avroDecode(MESSAGE);
        assertThat(Script.json(read.toString()))
                .isEqualTo(Script.json("""
                {'threadId':'thread','id':'id','role':'assistant','source':'LIVE','position':300,'timestamp':'time',
                 'turnId':'turn','nativeId':'native','nativePosition':-1,'nativeTurnKey':'native key',
                 'codexAppTurnKey':'app key','replyToRequestId':'request','origin':BLOB,'status':'ABANDONED',
                 'usage':{'inputTokens':31,'cachedInputTokens':7,'outputTokens':2},'text':'text',
                 'body':{'previous':BLOB,'parts':[
                   {'text':{'text':'金额 😀\\u0000'}},
                   {'text':BLOB},
                   {'mediaType':'image/png','data':BLOB,'path':null,'callId':'c1'},
                   {'mediaType':null,'data':null,'path':{'text':'a.png'},'callId':null},
                   {'callId':'c1','name':'shell','input':{'text':''},'output':null,'parentCallId':null},
                   {'callId':'c2','name':'exec','input':BLOB,'output':BLOB,'parentCallId':'c1'},
                   {'callId':'c1','output':{'text':'out'}}]}}
                """.replace("BLOB", "{'sha256':'ab12','size':5000000000}")));
        assertThat((List<?>) avroDecode(PAGE).get("parts"))
                .extracting(part -> ((GenericRecord) part).getSchema().getName())
                .containsExactly("Text", "Reasoning", "Image", "Image", "Tool", "Tool", "Result");
    }

    static Stream<String> schemas() {
        return Stream.of(new File("schemas").list((folder, name) -> name.endsWith(".avsc")))
                .map(name -> name.replace(".avsc", ""))
                .sorted();
    }

    @ParameterizedTest
    @MethodSource("schemas")
    void whatAvroWritesIsReadAndWrittenAgainByteForByte(String name) throws IOException {
        Schema schema = schema(name);
        Class<?> type = classOf(name);
        var random = new Random(name.hashCode());
        for (int round = 0; round < 40; round++) {
            var record = (GenericRecord) any(schema, random);
            byte[] bytes = avroEncode(record);
            assertThat(Codec.encode(Codec.decode(bytes, type))).as("%s", record).isEqualTo(bytes);
        }
    }

    /** The state store's classes are not public. */
    private static Class<?> classOf(String name) {
        for (String place : List.of(
                "records.",
                "records.Receipt$",
                "records.HostRecord$",
                "records.Control$",
                "records.StatusRecord$",
                "history.",
                "engine.store.",
                "transcript.codex.",
                "transcript.claude.")) {
            try {
                return Class.forName("dev.turnlog." + place + name);
            } catch (ClassNotFoundException elsewhere) {
                // The next place may have it.
            }
        }
        throw new AssertionError("no class is known for " + name);
    }

    private static Object any(Schema schema, Random random) {
        return switch (schema.getType()) {
            case NULL -> null;
            case BOOLEAN -> random.nextBoolean();
            case INT -> Integer.valueOf(random.nextInt() >> random.nextInt(32));
            case LONG -> Long.valueOf(random.nextLong() >> random.nextInt(64));
            case DOUBLE -> random.nextDouble();
            case STRING -> anyText(random);
            case BYTES -> {
                var bytes = new byte[random.nextInt(3000)];
                random.nextBytes(bytes);
                yield ByteBuffer.wrap(bytes);
            }
            case ENUM -> new GenericData.EnumSymbol(schema, anyOf(schema.getEnumSymbols(), random));
            case UNION -> any(anyOf(schema.getTypes(), random), random);
            case ARRAY ->
                Stream.generate(() -> any(schema.getElementType(), random))
                        .limit(random.nextInt(4))
                        .toList();
            case MAP -> {
                // Sorted, as the codec reads a map.
                var map = new TreeMap<String, Object>();
                for (int left = random.nextInt(5); left > 0; left--) {
                    map.put(anyText(random), any(schema.getValueType(), random));
                }
                yield map;
            }
            case RECORD -> {
                var record = new GenericData.Record(schema);
                schema.getFields().forEach(field -> record.put(field.name(), any(field.schema(), random)));
                yield record;
            }
            default -> throw new AssertionError("no schema used " + schema.getType());
        };
    }

    private static String anyText(Random random) {
        return anyOf(List.of("a", "Zé", "中\n", "😀"), random).repeat(random.nextInt(40));
    }

    private static <T> T anyOf(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    @Test
    void onlyTheRemainingBytesOfABufferAreWrittenAndItIsNotMoved() throws IOException {
        ByteBuffer slice = ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5, 6, 7, 8})
                .slice(2, 5)
                .position(1)
                .limit(4);
        assertThat(avroDecode(new Chunk(slice)).get("bytes")).isEqualTo(ByteBuffer.wrap(new byte[] {4, 5, 6}));
        assertThat(slice.position()).isEqualTo(1);
    }

    @Test
    void aSealedInterfaceDecodesEachOfItsRecordsAndNoOther() {
        assertThat(Codec.decode(Codec.encode(MESSAGE), Entry.class)).isEqualTo(MESSAGE);
        assertThat(Codec.decode(Codec.encode(NOTE), Entry.class)).isEqualTo(NOTE);
        assertThat(Codec.decode(Codec.encode(TITLE), Input.class)).isEqualTo(TITLE);
        assertUnknown(Codec.encode(TITLE), Entry.class);
        assertUnknown(Codec.encode(NOTE), Message.class);
    }

    private static void assertUnknown(byte[] bytes, Class<?> type) {
        assertThatThrownBy(() -> Codec.decode(bytes, type))
                .isInstanceOf(Failure.class)
                .hasMessageStartingWith("a record has no %s schema that this version knows", type.getSimpleName());
    }

    private static void assertCorrupt(byte[] bytes, Class<?> type) {
        assertThatThrownBy(() -> Codec.decode(bytes, type))
                .as(HexFormat.of().formatHex(bytes))
                .isInstanceOf(Failure.class)
                .hasMessage("a record does not match its schema");
    }

    @Test
    void aHeaderThatIsShortOrDiffersInAnyByteIsUnknown() {
        for (int at = 0; at < HEADER_BYTES; at++) {
            byte[] bytes = Codec.encode(TITLE);
            assertUnknown(Arrays.copyOf(bytes, at), Title.class);
            bytes[at] ^= 0x10;
            assertUnknown(bytes, Title.class);
        }
    }

    @Test
    void aRecordThatIsCutAtAnyByteIsAFailure() {
        byte[] bytes = Codec.encode(MESSAGE);
        for (int length = HEADER_BYTES; length < bytes.length; length++) {
            assertCorrupt(Arrays.copyOf(bytes, length), Entry.class);
        }
    }

    /** The value's header, and then these bytes. */
    private static byte[] headed(Object value, int... body) {
        byte[] bytes = Arrays.copyOf(Codec.encode(value), HEADER_BYTES + body.length);
        for (int i = 0; i < body.length; i++) {
            bytes[HEADER_BYTES + i] = (byte) body[i];
        }
        return bytes;
    }

    @Test
    void aLengthNumberBranchOrSymbolThatCannotBeIsAFailure() {
        assertThat(Codec.decode(headed(TITLE, 0, 0, 0, 0, 0), Title.class)).isEqualTo(new Title("", "", 0, null, ""));
        assertCorrupt(headed(TITLE, 1, 0, 0, 0, 0), Title.class); // A length of -1.
        assertCorrupt(headed(TITLE, 0x80, 0x80, 0x80, 0x80, 0x80, 1, 0, 0, 0, 0), Title.class); // A length of 16 GiB.
        assertCorrupt(headed(TITLE, 0, 0, 0xFF, 0xFF, 0xFF, 0xFF, 0xFF, 1, 0, 0), Title.class); // An int of six bytes.
        assertCorrupt(headed(TITLE, 0, 0, 0, 4, 0, 0), Title.class); // The third of two branches.
        assertCorrupt(headed(TITLE, 0, 0, 0, 1, 0, 0), Title.class); // Branch -1.

        assertThat(Codec.decode(headed(NOTE, 0, 0, 0, 2, 0, 0, 0, 0), Note.class)
                        .kind())
                .isEqualTo(NoteKind.ROLLBACK);
        assertCorrupt(headed(NOTE, 0, 0, 0, 100, 0, 0, 0, 0), Note.class); // Symbol 50.
    }

    @Test
    void aDamagedByteGivesAValueOrAFailureAndNothingElse() {
        byte[] whole = Codec.encode(MESSAGE);
        for (int at = HEADER_BYTES; at < whole.length; at++) {
            for (int damage : new int[] {0, 1, 6, 0x7E, 0x7F, 0xFF}) {
                byte[] bytes = whole.clone();
                bytes[at] = (byte) damage;
                Throwable thrown = catchThrowable(() -> Codec.decode(bytes, Message.class));
                if (thrown != null) {
                    assertThat(thrown).as("byte %d is %d", at, damage).isInstanceOf(Failure.class);
                }
            }
        }
    }

    @Test
    void aValueThatDoesNotFitIsRefusedAndLeavesNothingInTheNext() {
        byte[] before = Codec.encode(MESSAGE);
        for (Object unfit : List.of(
                new Title("t", "s", 1, null, null),
                new Title("t".repeat(70_000), "s", 1, null, null),
                new Note("t", "n", 1, null, null, null, Page.EMPTY),
                new Page(null, List.of(new Part.Text(BLOB), new Part.Result("c", null))))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Codec.encode(unfit))
                    .withMessage(
                            "a %s does not fit its schema", unfit.getClass().getSimpleName());
            assertThat(Codec.encode(MESSAGE)).isEqualTo(before);
        }
    }

    @Test
    void threadsThatEncodeAtOnceDoNotMixTheirBytes() {
        List<Title> titles = IntStream.range(0, 4000)
                .mapToObj(n -> new Title("t" + n, "s", n, null, "x".repeat(n % 700)))
                .toList();
        List<byte[]> encoded = titles.parallelStream().map(Codec::encode).toList();
        assertThat(encoded.parallelStream()
                        .map(bytes -> Codec.decode(bytes, Title.class))
                        .toList())
                .isEqualTo(titles);
    }
}
