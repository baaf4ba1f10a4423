package dev.turnlog.ingest.remote;

import dev.turnlog.records.Attribution;
import dev.turnlog.support.Labels;
import java.util.Map;

/** Whom a token to ship with is for. */
public record Sender(String name, Map<String, String> labels) {
    /** The token's labels override those that are given. */
    public Attribution attributed(Map<String, String> given, long version) {
        return new Attribution(Labels.overridden(given, labels), name, version);
    }
}
