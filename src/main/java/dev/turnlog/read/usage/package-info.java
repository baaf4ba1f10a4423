/** Sums what threads spent, in tokens and dollars, for the command and the API alike. */
package dev.turnlog.read.usage;
