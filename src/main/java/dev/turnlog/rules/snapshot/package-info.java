/** Turns a cc-web file into a snapshot. All knowledge of cc-web's format is here. */
package dev.turnlog.rules.snapshot;
