package dev.turnlog.records;

/** A record header whose value is text. */
public record TextHeader(String name, String value) {

    /** On a retired set's last settings: the prefix of the set that has replaced it. */
    public static final String SUCCESSOR = "successor";

    /** On a later copy of a set's settings: its {@link Redaction}, as JSON. */
    public static final String REDACTION = "redaction";

    /** On an input record that an erasure has moved to its topic's end: the offset that it was copied from. */
    public static final String COPY_OF = "copy-of";

    /** On a finished turn that had ended before its topic was made. */
    public static final TextHeader REBUILT = new TextHeader("rebuilt", "true");
}
