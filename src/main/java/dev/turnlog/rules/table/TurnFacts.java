package dev.turnlog.rules.table;

import dev.turnlog.model.MessageStatus;
import org.jspecify.annotations.Nullable;

/** What one file says of a turn, but for its tokens. {@code schemas/TurnFacts.avsc} explains the fields. */
public final class TurnFacts {
    String key = "";
    boolean explicit;
    boolean inherited;
    int keptRuns;

    @Nullable
    MessageStatus ending;

    @Nullable
    String error;

    @Nullable
    String errorKind;

    @Nullable
    Long startedAt;

    @Nullable
    Long lastActiveAt;

    @Nullable
    Long durationMs;

    @Nullable
    Long firstTokenMs;

    @Nullable
    String model;

    @Nullable
    String effort;

    @Nullable
    String prompt;

    long promptPosition = -1;
    boolean promptIsTyped;

    @Nullable
    String answer;

    @Nullable
    String answerBefore;

    boolean hasOutput;
    long messages;
    long calls;
    long failedCalls;

    @Nullable
    Double rateLimitPercent;

    public String key() {
        return key;
    }
}
