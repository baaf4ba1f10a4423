/**
 * Keeps a local copy of the output topics on disk, and turns its records into whole conversations.
 *
 * <p>One change to a thread spans three topics, which a consumer cannot read atomically. So new records are
 * <em>pending</em> until they match the checksums in the thread's head record. Then they are <em>settled</em>, and
 * readers see them.
 */
package dev.turnlog.read.mirror;
