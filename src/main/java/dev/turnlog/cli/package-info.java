/** The commands. Results go to standard output, and all else to standard error. */
package dev.turnlog.cli;
