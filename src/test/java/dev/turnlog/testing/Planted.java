package dev.turnlog.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A thread with one text in every place that a thread's text can reach. */
public final class Planted {

    public static final String TEXT = "qzxplanted";

    public final Script rollout;

    public Planted(int number) {
        rollout = Script.legacy(number)
                .turns("undone " + TEXT)
                .rollBack(1)
                .turns("saved " + TEXT)
                .start()
                .user("unsaved " + TEXT)
                .think(TEXT)
                .call("c1", "cat " + TEXT)
                .result("c1", (TEXT + " ").repeat(3000))
                .raw("{torn " + TEXT + "\n")
                .say(TEXT)
                .complete()
                .turns("last")
                .raw("{\"unfinished\":\"" + TEXT);
    }

    /** Writes its rollout, its snapshot, its title and its prompt. */
    public Planted write(Path home, Path snapshots) throws IOException {
        rollout.write(home);
        Saved.of(rollout, "saved " + TEXT, "Saved " + TEXT)
                .with("{'id':'%s','title':'%s'}".formatted(rollout.id, TEXT))
                .write(snapshots);
        append(
                home.resolve("session_index.jsonl"),
                Script.json("{'id':'%s','thread_name':'%s'}".formatted(rollout.id, TEXT)) + "\n");
        prompt(home, rollout.id, TEXT);
        return this;
    }

    public static void prompt(Path home, String threadId, String text) throws IOException {
        append(
                home.resolve("history.jsonl"),
                Script.json("{'session_id':'%s','ts':%d,'text':'%s'}"
                                .formatted(threadId, Script.START.getEpochSecond(), text))
                        + "\n");
    }

    public static void append(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}
