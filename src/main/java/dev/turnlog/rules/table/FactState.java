package dev.turnlog.rules.table;

import dev.turnlog.rules.rollout.Fact;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the {@link Recorder} remembers between two lines. {@code schemas/GenerationState.avsc} explains the fields. */
public final class FactState {
    Fact.@Nullable Origin origin;

    @Nullable
    String effort;

    String tier = Fact.Tuning.DEFAULT_TIER;

    @Nullable
    String turnKey;

    /** Calls have numbers from 0. Those from this one on have been undone, or have not been made. */
    public long nextCall;

    long endedCalls;
    List<Long> running = new ArrayList<>();
    long unlistedCalls;
    Fact.TokenDetails total = Fact.TokenDetails.NONE;

    @Nullable
    Booking lastBooking;

    /** The latest request, which may yet prove to have been a repeat. */
    record Booking(Period period, Fact.TokenDetails details) {}
}
