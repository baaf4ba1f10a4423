package dev.turnlog.records;

import java.util.List;

/** What makes a set of topics what it is. The first record of its settings topic counts. */
public record SetSettings(int format, String inputPrefix, String replyPattern, List<String> without) {
    /** The format of topics, stores and the data folder that this version writes. */
    public static final int FORMAT = 1;
}
