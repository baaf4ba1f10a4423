package dev.turnlog.transcript.claude;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.testing.Rules;
import dev.turnlog.testing.Script;
import dev.turnlog.transcript.Block;
import dev.turnlog.transcript.Display;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClaudeDisplayTest {
    private final Display display = Rules.CLAUDE.display();

    private static String json(String singleQuoted) {
        return Script.json(singleQuoted).toString();
    }

    @Test
    void itShowsItsOwnToolsOnly() {
        assertThat(Stream.of("Bash", "Write", "Task", "Grep")).allMatch(display::claims);
        assertThat(display.claims("exec_command")).isFalse();
        assertThat(Stream.of("Bash", "Task", "Agent").filter(display::concernsAgent))
                .containsExactly("Task", "Agent");
    }

    @Test
    void aCommandIsShownWithItsOptions() {
        String input = json("{'command':'ls','timeout':5}");
        assertThat(display.input("Bash", input))
                .containsExactly(Block.of(Block.Kind.COMMAND, "ls"), Block.of(Block.Kind.FACTS, "timeout: 5"));
        assertThat(Block.textOf(display.input("Bash", input))).isEqualTo("ls\ntimeout: 5");
        assertThat(display.command("Bash", input)).isEqualTo("ls");
        assertThat(display.output("Bash", "\u001b[1mdone")).containsExactly(Block.of(Block.Kind.TEXT, "done"));
    }

    @Test
    void whatIsNoCommandIsText() {
        assertThat(display.command("Task", json("{'command':'ls'}"))).isNull();
        assertThat(display.input("Task", json("{'command':'ls'}")))
                .extracting(Block::kind)
                .containsExactly(Block.Kind.TEXT);
        assertThat(display.input("Bash", json("{'command':7}")))
                .extracting(Block::kind)
                .containsExactly(Block.Kind.TEXT);
        assertThat(display.input("Bash", "{cut")).containsExactly(Block.of(Block.Kind.TEXT, "{cut"));
        assertThat(display.asMarkdown("<b>")).isEqualTo("<b>");
    }

    @Test
    void aRequestIsThePromptLessTheEditorsContext() {
        assertThat(display.requestIn("<ide_opened_file>a</ide_opened_file> Fix <ide_selection>it"))
                .isEqualTo("Fix <ide_selection>it");
    }
}
