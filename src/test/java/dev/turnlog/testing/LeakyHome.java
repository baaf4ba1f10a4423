package dev.turnlog.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnlog.testing.Secrets.Secret;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A Codex home and snapshots in which every kind of secret stands in every kind of place. */
public final class LeakyHome {
    /** Only some rollouts have a torn line, since the merge then leaves out their native messages. */
    public static final int TORN_EVERY = 5;

    public final List<Secret> secrets = Secrets.all(new Random(16));
    public final List<Script> rollouts = new ArrayList<>();

    public LeakyHome(Path home, Path snapshots) {
        var prompts = new StringBuilder();
        var titles = new StringBuilder();
        for (Secret secret : secrets) {
            int number = rollouts.size() + 1;
            String text = secret.text();
            String nested =
                    Script.JSON.createObjectNode().put("log", "line\n" + text).toString();
            Script rollout = (number % 2 == 0 ? Script.legacy(number) : Script.paginated(number))
                    .start()
                    .user("Use\n" + text)
                    .line("event_msg", Script.json("{'type':'agent_reasoning'}").put("text", "I have " + text))
                    .call(
                            "c1",
                            Script.JSON
                                    .createObjectNode()
                                    .put("cmd", "echo " + text)
                                    .toString())
                    .result("c1", "$ cat .env\n" + text + "\n")
                    .line(
                            "response_item",
                            Script.json("{'type':'custom_tool_call','name':'apply_patch','call_id':'c2'}")
                                    .put("input", "*** Begin Patch\n*** Add File: .env\n+" + text + "\n*** End Patch"))
                    .tool("c3", nested)
                    .say("It was " + text)
                    .complete()
                    .turn("Again\n" + text, "Still " + text);
            if (number % TORN_EVERY == 0) {
                rollout.raw("{\"torn\":" + nested + "\n");
            }
            rollout.write(home);
            rollouts.add(rollout);
            Saved.of(rollout)
                    .add("user", "Again\n" + text, "{}")
                    .add("assistant", "Still " + text, "{}")
                    .with("{'id':'%s'}".formatted(rollout.id))
                    .write(snapshots);
            String prompt = Script.json("{'session_id':'%s','ts':%d}".formatted(rollout.id, number))
                    .put("text", text)
                    .toString();
            prompts.append(prompt)
                    .append('\n')
                    .append(prompt, 0, prompt.length() - 2)
                    .append('\n');
            titles.append(Script.json("{'id':'%s'}".formatted(rollout.id)).put("thread_name", "About " + text))
                    .append('\n');
        }
        Script.write(home.resolve("history.jsonl"), prompts.toString().getBytes(UTF_8));
        Script.write(home.resolve("session_index.jsonl"), titles.toString().getBytes(UTF_8));
        Script.write(
                snapshots.resolve("cut.json"),
                ("{\"messages\":[{\"content\":\"" + secrets.get(1).text() + " and").getBytes(UTF_8));
    }

    /** The rules whose secret is in a text. */
    public List<String> leakedIn(String text) {
        return secrets.stream()
                .filter(secret -> text.contains(secret.core()))
                .map(Secret::rule)
                .toList();
    }
}
