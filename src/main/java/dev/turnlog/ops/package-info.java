/** The work behind the commands that takes more than one part of turnlog: backup, load, replay, restore, verify and status. */
package dev.turnlog.ops;
