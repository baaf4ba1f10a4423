package dev.turnlog.testing;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnlog.model.CallRow;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.HistoryThread;
import dev.turnlog.model.MessagePart;
import dev.turnlog.model.MessageRow;
import dev.turnlog.model.MessageStatus;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.model.ToolCalls;
import dev.turnlog.model.TurnRow;
import dev.turnlog.model.Usage;
import dev.turnlog.model.View;
import dev.turnlog.records.Excerpt;
import dev.turnlog.records.Topic;
import dev.turnlog.transcript.Formats;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What the tables must agree on with each other and with the history, whatever the input. */
public final class TableChecks {
    private TableChecks() {}

    public static void hold(Output output, String threadId) {
        output.read(threadId, conversation -> {
            hold(conversation);
            return true;
        });
        assertThat(output.sent.stream().filter(sent -> sent.topic() == Topic.FINISHED_TURNS))
                .allMatch(sent -> sent.size() > 0)
                .extracting(Output.Sent::key)
                .doesNotHaveDuplicates();
    }

    public static void hold(Conversation conversation) {
        HistoryThread thread = conversation.thread();
        List<TurnRow> turns = conversation.rows(Table.TURNS).toList();
        assertThat(conversation.row(Table.THREADS).orElseThrow().messageCount()).isEqualTo(thread.messageCount());
        assertThat(turns.stream()
                        .map(row -> new Usage(row.inputTokens(), row.cachedInputTokens(), row.outputTokens()))
                        .reduce(Usage.NONE, Usage::plus))
                .as("the turns' tokens")
                .isEqualTo(thread.usage());
        assertThat(conversation
                        .rows(Table.USAGE)
                        .map(row -> new Usage(row.inputTokens(), row.cachedInputTokens(), row.outputTokens()))
                        .reduce(Usage.NONE, Usage::plus))
                .as("the usage table's tokens")
                .isEqualTo(thread.usage());
        assertThat(conversation
                        .rows(Table.MESSAGES)
                        .sorted(Comparator.comparing(MessageRow::sortKey))
                        .map(row -> row.messageId() + " " + row.textChars() + " " + row.text())
                        .toList())
                .isEqualTo(conversation
                        .messages(View.CANONICAL)
                        .map(message -> requireNonNullElse(message.nativeId(), message.id()) + " "
                                + message.text().codePoints().count() + " "
                                + Excerpt.cut(message.text(), Excerpt.MESSAGE_CHARS))
                        .toList());

        Set<String> kept =
                turns.stream().filter(row -> !row.undone()).map(TurnRow::turnId).collect(Collectors.toSet());
        var found = new ArrayList<String>();
        conversation.messages(View.NATIVE).forEach(message -> {
            assertThat(message.turnId() == null || kept.contains(message.turnId()))
                    .as("%s has a turn", message.id())
                    .isTrue();
            matchParts(new ToolCalls(conversation, message), message.parts(), found);
        });
        assertThat(found.stream().sorted().toList())
                .isEqualTo(conversation.rows(Table.CALLS).map(CallRow::key).toList());
        for (TurnRow turn : turns) {
            boolean finished =
                    conversation.row(Table.FINISHED_TURNS, turn.turnId()).isPresent();
            // A line of Claude Code can show that turns which have finished were copies, and the record stays.
            assertThat(finished && turn.inherited() && Formats.of(conversation) != Rules.CLAUDE)
                    .isFalse();
            // Only a turn with no start event can be complete and still wait for its record.
            assertThat(finished
                            || turn.inherited()
                            || turn.status() == MessageStatus.RUNNING
                            || turn.status() == MessageStatus.COMPLETED)
                    .isTrue();
        }
    }

    private static void matchParts(ToolCalls calls, List<? extends MessagePart> parts, List<String> found) {
        for (MessagePart part : parts) {
            if (part instanceof MessagePart.ToolPart tool) {
                CallRow row = calls.next(tool).orElseThrow(() -> new AssertionError(tool.callId() + " has no row"));
                assertThat(row.input()).isEqualTo(Excerpt.cut(tool.input()));
                assertThat(row.output()).isEqualTo(Excerpt.cut(tool.output()));
                found.add(row.key());
                matchParts(calls, tool.children(), found);
            }
        }
    }

    public static List<TableRow> promisedRows(Conversation conversation) {
        return Table.ALL.stream()
                .filter(table -> table != Table.FINISHED_TURNS && table != Table.ORIGINS)
                .<TableRow>flatMap(conversation::rows)
                .toList();
    }
}
