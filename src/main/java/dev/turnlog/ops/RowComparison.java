package dev.turnlog.ops;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnlog.model.Conversation;
import dev.turnlog.model.Table;
import dev.turnlog.model.TableRow;
import dev.turnlog.records.json.RowCodec;
import dev.turnlog.support.Json;

/** Compares a thread's rows in the tables with those that its files give. */
final class RowComparison {
    /** Describes the first difference, or returns an empty text if there is none. */
    static String firstDifference(Conversation computed, Conversation published, boolean ignoreTitle) {
        for (Table<?> table : Table.ALL) {
            if (table == Table.ORIGINS) {
                continue;
            }
            String found = table == Table.FINISHED_TURNS
                    ? firstUnfinished(computed, published)
                    : Verifier.<TableRow>firstDifference(
                            computed.rows(table), published.rows(table), TableRow::key, row -> text(row, ignoreTitle));
            if (!found.isEmpty()) {
                return table + " table, " + found;
            }
        }
        return "";
    }

    /** This table only grows, so it may hold more than the files give, and an earlier status. */
    private static String firstUnfinished(Conversation computed, Conversation published) {
        return computed.rows(Table.FINISHED_TURNS)
                .filter(turn -> computed.row(Table.TURNS, turn.turnId()).isPresent()
                        && published.row(Table.FINISHED_TURNS, turn.turnId()).isEmpty())
                .findFirst()
                .map(turn -> "the topics lack " + turn.key())
                .orElse("");
    }

    private static String text(TableRow row, boolean ignoreTitle) {
        ObjectNode columns = RowCodec.columns(row);
        return Json.text(ignoreTitle ? columns.without("title") : columns);
    }
}
