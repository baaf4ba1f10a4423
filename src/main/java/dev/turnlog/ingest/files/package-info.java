/**
 * Turns the files in Codex homes and snapshot folders into input records. A <em>Codex home</em> is the folder in which
 * Codex keeps its data, usually {@code ~/.codex}. This package never changes those files, and opens only the ones that
 * it needs.
 */
package dev.turnlog.ingest.files;
