/** Computes histories straight from files, with the same engine and no broker. */
package dev.turnlog.read.offline;
