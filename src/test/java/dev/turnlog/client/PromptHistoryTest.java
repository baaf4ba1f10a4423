package dev.turnlog.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PromptHistoryTest {
    @TempDir
    Path home;

    private static List<String> texts(PromptHistory history) throws IOException {
        return history.read(offset -> {}).stream()
                .map(PromptHistory.PromptEntry::text)
                .toList();
    }

    @Test
    void itTrimsWholeEntriesInPlaceAndKeepsTheNewest() throws IOException {
        new PromptHistory(home, false, 0).append("s", "unsaved");
        assertThat(home).isEmptyDirectory();
        Path file = home.resolve("history.jsonl");
        var history = new PromptHistory(home, true, 500);
        history.append("s", "000");
        Object inode = Files.readAttributes(file, BasicFileAttributes.class).fileKey();
        for (int i = 1; i <= 10; i++) {
            history.append("s", "%03d".formatted(i));
        }
        assertThat(texts(history)).containsExactly("003", "004", "005", "006", "007", "008", "009", "010");
        Files.writeString(file, "{\"torn", StandardOpenOption.APPEND);
        history.append("s", "é\n".repeat(400));
        assertThat(texts(history)).containsExactly("é\n".repeat(400));
        assertThat(Files.readAttributes(file, BasicFileAttributes.class).fileKey())
                .isEqualTo(inode);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    void itRespectsAnotherProcessesFlock() throws Exception {
        var history = new PromptHistory(home, true, 0);
        Process holder = new ProcessBuilder(
                        "flock", home.resolve("history.jsonl").toString(), "sh", "-c", "echo held; read line")
                .start();
        try {
            assertThat(holder.inputReader().readLine()).isEqualTo("held");
            assertThatThrownBy(() -> history.append("s", "blocked")).hasMessageContaining("locked");
        } finally {
            holder.getOutputStream().close();
            holder.waitFor();
        }
        history.append("s", "free");
        assertThat(texts(history)).containsExactly("free");
    }
}
