package dev.turnlog.ingest.remote;

/** What a shipper and a gateway must agree on. {@code openapi.json} describes the rest. */
public final class Protocol {
    /** Raise this when a gateway must no longer take what earlier shippers send, as when they would mask less. */
    public static final int VERSION = 1;

    public static final String VERSION_HEADER = "Turnlog-Protocol";
    public static final String RECORDS_PATH = "/api/ingest/records";
    public static final String ARCHIVE_PATH = "/api/ingest/archive";

    /** The most bytes of one request's records, before they are compressed. */
    public static final int REQUEST_BYTES = 4 << 20;

    private Protocol() {}
}
