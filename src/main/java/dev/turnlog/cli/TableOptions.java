package dev.turnlog.cli;

import picocli.CommandLine.Option;

/** The options that turn a table into data. */
final class TableOptions {
    @Option(names = "--json", description = "Print JSON Lines.")
    boolean json;

    @Option(names = "--csv", description = "Print CSV that is safe to open in a spreadsheet.")
    boolean csv;

    void check(TargetOptions target) {
        target.require(!json || !csv, "give --json or --csv, not both");
    }
}
