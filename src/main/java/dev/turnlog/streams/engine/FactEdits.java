package dev.turnlog.streams.engine;

import dev.turnlog.rules.table.CallFacts;
import dev.turnlog.rules.table.Period;
import dev.turnlog.rules.table.TurnFacts;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The facts that a range has changed, so that only their rows are made again. */
final class FactEdits {
    /** By key. A turn that has gone has null. */
    final Map<String, @Nullable TurnFacts> turns = new LinkedHashMap<>();

    final Map<Long, CallFacts> calls = new TreeMap<>();

    /** The calls from this number on were made by this range. */
    long firstNewCall;

    final Set<Period> periods = new LinkedHashSet<>();

    /** The keys of calls' rows that are to go, unless one of {@link #calls} has taken the key. */
    final Set<String> formerCalls = new LinkedHashSet<>();

    /** Whether too many rows have changed to be listed, so that the whole thread must be compared with the tables. */
    boolean overflowed;
}
