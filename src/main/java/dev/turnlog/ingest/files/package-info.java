/**
 * Turns the files in agents' homes and snapshot folders into input records. A <em>home</em> is the folder in which an
 * agent keeps its data, such as {@code ~/.codex}. This package never changes those files, and opens only the ones that
 * it needs.
 */
package dev.turnlog.ingest.files;
