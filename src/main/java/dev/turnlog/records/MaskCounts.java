package dev.turnlog.records;

import java.util.Map;

/**
 * What a shipper has masked.
 *
 * @param edition the edition of the rules under which it last had sent all of its files
 * @param byRule how many masks it has sent, also in earlier runs
 */
public record MaskCounts(int edition, Map<String, Long> byRule) {
    public static final MaskCounts NONE = new MaskCounts(0, Map.of());
}
