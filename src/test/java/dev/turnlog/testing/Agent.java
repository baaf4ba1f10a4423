package dev.turnlog.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** An agent's client, speaking to {@code turnlog mcp} over its standard input and output. */
public final class Agent implements AutoCloseable {
    public final Launcher.Running server;
    private int lastId;

    public Agent(Launcher turnlog, Object... arguments) throws IOException {
        server = turnlog.start(
                Stream.concat(Stream.of("mcp"), Arrays.stream(arguments)).toArray());
        send(Script.json(
                        "{'jsonrpc':'2.0','id':0,'method':'initialize','params':{'protocolVersion':'2025-06-18','capabilities':{},'clientInfo':{'name':'test','version':'1'}}}")
                .toString());
        assertThat(response(0).at("/result/serverInfo/name").asText()).isEqualTo("turnlog");
        send("{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}");
    }

    /** The arguments are JSON with single quotes. */
    public static String call(int id, String tool, String arguments, String caller) {
        ObjectNode request = Script.json("{'jsonrpc':'2.0','id':%d,'method':'tools/call'}".formatted(id));
        ObjectNode params = request.putObject("params").put("name", tool).set("arguments", Script.json(arguments));
        if (caller != null) {
            params.putObject("_meta").put("threadId", caller);
        }
        return request.toString();
    }

    /** The text of a tool's result, after "error: " if it is one. */
    public static String textOf(JsonNode response) {
        return (response.at("/result/isError").asBoolean() ? "error: " : "")
                + response.requiredAt("/result/content/0/text").asText();
    }

    public void send(String line) throws IOException {
        server.process().getOutputStream().write((line + "\n").getBytes(UTF_8));
        server.process().getOutputStream().flush();
    }

    public int begin(String tool, String arguments) throws IOException {
        send(call(++lastId, tool, arguments, null));
        return lastId;
    }

    public String ask(String tool, String arguments) throws IOException {
        return textOf(response(begin(tool, arguments)));
    }

    public JsonNode response(int id) {
        Wait.until(() -> find(id).isPresent() || !server.process().isAlive());
        return find(id).orElseThrow(() -> new AssertionError("no answer: " + server.err()));
    }

    /** It fails on any line that is not of the protocol. */
    private Optional<JsonNode> find(int id) {
        String out = server.out();
        List<JsonNode> lines = new Export(out.substring(0, out.lastIndexOf('\n') + 1)).lines("");
        assertThat(lines).allMatch(line -> line.path("jsonrpc").asText().equals("2.0"));
        return lines.stream().filter(line -> line.path("id").asInt(-1) == id).findFirst();
    }

    /** Closes its input, as a client does, and returns its exit status. */
    public int leave() throws IOException {
        server.process().getOutputStream().close();
        return server.status();
    }

    @Override
    public void close() {
        server.close();
    }
}
