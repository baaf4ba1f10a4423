/** Reads Codex homes and snapshot folders into input records. It only reads, and only the files that it needs. */
package dev.turnlog.ingest.files;
