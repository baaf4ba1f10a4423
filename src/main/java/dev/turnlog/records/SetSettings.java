package dev.turnlog.records;

import java.util.List;

/**
 * The settings with which a set, meaning the topics under one prefix, was created. Only the first record of the
 * settings topic counts.
 */
public record SetSettings(int format, String inputPrefix, String replyPattern, List<String> without) {
    /** The format of topics, stores and the data folder that this version writes. */
    public static final int FORMAT = 1;
}
