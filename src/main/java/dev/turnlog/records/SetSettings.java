package dev.turnlog.records;

import java.util.List;

/**
 * The settings with which a set, meaning the topics under one prefix, was created. Only the first record of the
 * settings topic counts.
 */
public record SetSettings(int format, String inputPrefix, String replyPattern, List<String> without) {
    /** The format of the topics. Released clients refuse a higher one, so it stays while their topics do. */
    public static final int FORMAT = 1;
}
