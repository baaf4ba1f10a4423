package dev.turnlog.records;

import java.util.List;

/**
 * The settings with which a set, meaning the topics under one prefix, was created. Only the first record of the
 * settings topic counts, until the set is retired.
 */
public record SetSettings(int format, String inputPrefix, String replyPattern, List<String> without) {
    /** The format of the topics. Released clients refuse a higher one, so it stays while their topics do. */
    public static final int FORMAT = 1;

    /** Every release refuses a set with so high a format, also one that knows nothing of retirement. */
    private static final int RETIRED_FORMAT = Integer.MAX_VALUE;

    public SetSettings retired() {
        return new SetSettings(RETIRED_FORMAT, inputPrefix, replyPattern, without);
    }
}
