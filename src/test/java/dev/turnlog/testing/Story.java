package dev.turnlog.testing;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.support.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A random conversation with what real ones have, and cc-web's lossy saves of it. */
public final class Story {
    public final Script rollout;
    public final List<Saved> saves = new ArrayList<>();
    private final List<ObjectNode> said = new ArrayList<>();
    private final Random random;

    public Story(int number, Random random) {
        this.random = random;
        this.rollout = random.nextBoolean() ? Script.legacy(number) : Script.paginated(number);
        for (int turn = 1 + random.nextInt(6); turn > 0; turn--) {
            rollout.start();
            prompt();
            save();
            var answer = new StringBuilder();
            for (int step = random.nextInt(8); step > 0; step--) {
                step(answer, "c" + random.nextInt(4));
            }
            switch (random.nextInt(7)) {
                case 0 -> rollout.abort("interrupted");
                case 1 -> rollout.complete().rollBack(1);
                case 2 -> rollout.tokens(10);
                default -> rollout.complete();
            }
            if (!answer.isEmpty() && random.nextInt(5) > 0) {
                remember("assistant", answer.toString());
            }
            if (random.nextBoolean()) {
                save();
            }
        }
    }

    private void prompt() {
        String text = random.nextBoolean() ? "continue" : "问题 " + random.nextInt(100);
        text = random.nextInt(8) == 0 ? "# Context\n## My request:\n" + text : text;
        rollout.user(text, random.nextInt(4) == 0 ? "id" + random.nextInt(5) : null);
        remember("user", text);
    }

    private void step(StringBuilder answer, String callId) {
        String text = "Answer é😀 " + random.nextInt(5);
        switch (random.nextInt(16)) {
            case 0 -> rollout.think("thought");
            case 1 -> rollout.call(callId, "sleep");
            case 2 -> rollout.result(callId, "late");
            case 3, 4 ->
                rollout.tool(callId, "out ".repeat(random.nextInt(4000))).tokens(100);
            case 5 -> rollout.item("assistant", "Summary").line("compacted", "{'message':'Summary'}");
            case 6 ->
                rollout.line(
                        "inter_agent_communication", "{'author':'/root/a','recipient':'/root','content':'Report'}");
            case 7 ->
                rollout.raw(List.of("{\"torn\n", "\r\n", "{\"type\":\"new\",\"payload\":{}} trailing\n")
                        .get(random.nextInt(3)));
            case 8 -> prompt();
            case 9, 10 -> script(callId);
            case 11 -> remark();
            default -> {
                rollout.say(text);
                answer.append(text);
            }
        }
    }

    private void script(String callId) {
        rollout.script(callId)
                .completed(
                        Script.json("{'type':'Extension','kind':'image_gen.generation','id':'exec-1','result':'AAAA'}"))
                .completed(Script.json("{'type':'Extension','kind':'web.search','id':'exec-2','query':'q'}"));
        for (int outputs = random.nextInt(4); outputs > 0; outputs--) {
            rollout.result(callId, "progress ".repeat(random.nextInt(1200)));
        }
    }

    private void remark() {
        switch (random.nextInt(7)) {
            case 0 -> rollout.goal("Goal " + random.nextInt(2));
            case 1 -> rollout.speech("user", "Hello");
            case 2 -> rollout.delivery("create_thread", "Task").deliveryEvent("create_thread", "Task");
            case 3 -> rollout.sayEvent("<EXTERNAL SESSION IMPORTED>");
            case 4 -> rollout.event("{'type':'user_message','message':'','file_ids':['file-1']}");
            case 5 ->
                rollout.event(
                        "{'type':'thread_settings_applied','thread_settings':{'permission_profile':{'type':'disabled'}}}");
            default -> rollout.tokenCount(100, 100);
        }
    }

    private void remember(String role, String content) {
        said.add(Json.object().put("role", role).put("content", content).put("timestamp", rollout.now.toString()));
    }

    private void save() {
        var saved = new Saved(rollout.id);
        int from = random.nextInt(said.size());
        saved.json.withArray("messages").addAll(said.subList(from, said.size()));
        saves.add(random.nextBoolean() ? saved : saved.base(from));
    }

    public Saved snapshot() {
        return saves.get(saves.size() - 1);
    }
}
