/** The work behind the commands that takes more than one part of turnlog: backfill, replay, verify and status. */
package dev.turnlog.ops;
