package dev.turnlog.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Writes a rollout line by line, in the shapes that Codex uses. JSON is given with single quotes. */
public final class Script {
    public static final ObjectMapper JSON = com.fasterxml.jackson.databind.json.JsonMapper.builder(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(com.fasterxml.jackson.core.json.JsonReadFeature.ALLOW_SINGLE_QUOTES)
            .build();
    public static final Instant START = Instant.parse("2026-01-02T03:00:00Z");

    public final String id;
    public final List<byte[]> lines = new ArrayList<>();
    public Instant now = START;
    private final boolean paginated;
    private String rolloutId;
    private String turn;
    private int turns;
    private long spent;

    public Script(String id, boolean paginated, String header) {
        this.id = id;
        this.paginated = paginated;
        ObjectNode meta = json("{'id':'%s','timestamp':'%s','cwd':'/work/app'}".formatted(id, now));
        if (paginated) {
            meta.put("history_mode", "paginated");
        }
        line("session_meta", meta.setAll(json(header)));
    }

    public static Script legacy(int number) {
        return new Script(id(number), false, "{}");
    }

    public static Script paginated(int number) {
        return new Script(id(number), true, "{}");
    }

    public static String id(int number) {
        return "019b0000-0000-7000-8000-%012d".formatted(number);
    }

    public static ObjectNode json(String text) {
        try {
            return (ObjectNode) JSON.readTree(text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A file that continues another up to the length that it has now. */
    public static Script continuing(String threadId, Script base, String header) {
        var next = new Script(
                threadId,
                true,
                json(header)
                        .set(
                                "history_base",
                                json("{'thread_id':'%s','end_byte_offset':%d}"
                                        .formatted(base.rolloutId(), base.bytes().length)))
                        .toString());
        next.turns = base.turns + 100;
        next.spent = base.spent;
        next.now = base.now;
        return next;
    }

    /** A legacy fork: its own header, then the parent's lines. */
    public static Script copying(int number, Script parent, String header, boolean withParentHeader) {
        var child = new Script(
                id(number),
                false,
                json(header)
                        .put("timestamp", parent.now.plusSeconds(5).toString())
                        .toString());
        child.lines.addAll(parent.lines.subList(withParentHeader ? 0 : 1, parent.lines.size()));
        child.turns = parent.turns + 100 * number;
        child.spent = parent.spent;
        child.now = parent.now.plusSeconds(5);
        return child;
    }

    /** Sets a sub-agent's start ordinal past the lines so far, as Codex does after a copy, and when it migrates. */
    public Script startOrdinalHere() {
        ObjectNode header = json(new String(lines.get(0), UTF_8));
        header.withObject("/payload").put("subagent_history_start_ordinal", lines.size());
        lines.set(0, (header + "\n").getBytes(UTF_8));
        return this;
    }

    public Script reverted(int number) {
        rolloutId = id(number);
        return this;
    }

    public String rolloutId() {
        return rolloutId == null ? id : rolloutId;
    }

    public Script line(String type, ObjectNode payload) {
        now = now.plusMillis(100);
        ObjectNode line = JSON.createObjectNode().put("timestamp", now.toString());
        if (paginated) {
            line.put("ordinal", lines.size());
        }
        return raw(line.put("type", type).set("payload", payload) + "\n");
    }

    public Script line(String type, String payload) {
        return line(type, json(payload));
    }

    public Script raw(String text) {
        lines.add(text.getBytes(UTF_8));
        return this;
    }

    public Script event(String payload) {
        return line("event_msg", payload);
    }

    public Script item(String payload) {
        return line("response_item", payload);
    }

    public Script item(String role, String text) {
        ObjectNode item = json("{'type':'message','role':'%s'}".formatted(role));
        item.putArray("content")
                .addObject()
                .put("type", role.equals("assistant") ? "output_text" : "input_text")
                .put("text", text);
        return line("response_item", item);
    }

    public Script completed(ObjectNode item) {
        return line(
                "event_msg",
                json("{'type':'item_completed'}").put("turn_id", turn).set("item", item));
    }

    /** Starts turn t1, t2 and so on, two minutes after the last line. */
    public Script start() {
        now = now.plusSeconds(120);
        return start("t" + ++turns);
    }

    public Script start(String turnId) {
        turn = turnId;
        return event("{'type':'task_started','turn_id':'%s','started_at':%d}".formatted(turn, now.getEpochSecond()));
    }

    public Script user(String text) {
        return user(text, null);
    }

    public Script user(String text, String clientId) {
        return item("user", text).userEvent(text, clientId);
    }

    public Script userEvent(String text, String clientId) {
        if (!paginated) {
            return line(
                    "event_msg",
                    json("{'type':'user_message'}").put("message", text).put("client_id", clientId));
        }
        ObjectNode item = json("{'type':'UserMessage'}").put("client_id", clientId);
        item.putArray("content").addObject().put("type", "text").put("text", text);
        return completed(item);
    }

    public Script say(String text) {
        return sayEvent(text).item("assistant", text);
    }

    public Script sayEvent(String text) {
        if (!paginated) {
            return line("event_msg", json("{'type':'agent_message'}").put("message", text));
        }
        ObjectNode item = json("{'type':'AgentMessage'}");
        item.putArray("content").addObject().put("type", "Text").put("text", text);
        return completed(item);
    }

    public Script think(String text) {
        return event("{'type':'agent_reasoning','text':'%s'}".formatted(text))
                .item("{'type':'reasoning','summary':[{'type':'summary_text','text':'%s'}],'encrypted_content':'gAAA'}"
                        .formatted(text));
    }

    public Script call(String callId, String input) {
        return line(
                "response_item",
                json("{'type':'function_call','name':'shell'}")
                        .put("arguments", input)
                        .put("call_id", callId));
    }

    /** A call in code mode. */
    public Script script(String callId) {
        return item("{'type':'custom_tool_call','name':'exec','input':'run()','call_id':'%s'}".formatted(callId));
    }

    public Script result(String callId, String output) {
        return line(
                "response_item",
                json("{'type':'function_call_output'}").put("call_id", callId).put("output", output));
    }

    public Script tool(String callId, String output) {
        return call(callId, "ls").result(callId, output);
    }

    public Script patch(String callId, String file) {
        return line(
                        "response_item",
                        json("{'type':'custom_tool_call','name':'apply_patch','call_id':'%s'}".formatted(callId))
                                .put(
                                        "input",
                                        "*** Begin Patch\n*** Update File: " + file + "\n@@\n-a\n+b\n*** End Patch"))
                .result(callId, "Success.");
    }

    public Script goal(String objective) {
        return event("{'type':'thread_goal_updated','goal':{'objective':'%s'}}".formatted(objective));
    }

    public Script speech(String role, String text) {
        return line("realtime_item", "{'type':'transcript_segment','role':'%s','text':'%s'}".formatted(role, text));
    }

    /** A tool's output that no call asked for, as a response item. */
    public Script delivery(String tool, String output) {
        return line(
                "response_item",
                json("{'type':'function_call_output'}").put("name", tool).put("output", output));
    }

    public Script deliveryEvent(String tool, String output) {
        return completed(json("{'type':'FunctionCallOutput'}").put("name", tool).put("output", output));
    }

    /** One model request that read this many tokens and wrote a tenth as many. */
    public Script tokens(long input) {
        spent += input;
        return tokenCount(spent, input);
    }

    public Script tokenCount(long total, long last) {
        return event("{'type':'token_count','info':{'total_token_usage':%s,'last_token_usage':%s}}"
                .formatted(usage(total), usage(last)));
    }

    public static String usage(long input) {
        return "{'input_tokens':%d,'cached_input_tokens':%d,'output_tokens':%d}"
                .formatted(input, input / 2, input / 10);
    }

    public Script complete() {
        return event("{'type':'task_complete','turn_id':'%s'}".formatted(turn));
    }

    public Script abort(String reason) {
        return event("{'type':'turn_aborted','turn_id':'%s','reason':'%s'}".formatted(turn, reason));
    }

    public Script rollBack(int count) {
        return event("{'type':'thread_rolled_back','num_turns':%d}".formatted(count));
    }

    public Script turn(String prompt, String answer) {
        return start().user(prompt).say(answer).tokens(100).complete();
    }

    /** Whole turns in which prompt {@code a} has the answer {@code A}. */
    public Script turns(String... prompts) {
        for (String prompt : prompts) {
            turn(prompt, prompt.toUpperCase(Locale.ROOT));
        }
        return this;
    }

    public byte[] bytes() {
        var all = new ByteArrayOutputStream();
        lines.forEach(all::writeBytes);
        return all.toByteArray();
    }

    public String fileName() {
        return "rollout-2026-01-02T03-00-00-" + id + (rolloutId == null ? "" : "_" + rolloutId) + ".jsonl";
    }

    public Path path(Path home) {
        return home.resolve("sessions/2026/01/02").resolve(fileName());
    }

    public Path write(Path home) {
        return write(path(home), bytes());
    }

    /** Appends what the file does not have yet. */
    public void append(Path home) {
        try {
            byte[] all = bytes();
            Files.write(
                    path(home),
                    Arrays.copyOfRange(all, (int) Files.size(path(home)), all.length),
                    StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Path write(Path file, byte[] bytes) {
        try {
            Files.createDirectories(file.getParent());
            return Files.write(file, bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
