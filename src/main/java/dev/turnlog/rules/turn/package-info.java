/** Turns events into native messages, notes, usage and the thread's status. */
package dev.turnlog.rules.turn;
