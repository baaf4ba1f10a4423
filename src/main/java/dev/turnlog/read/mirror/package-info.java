/** A copy of the output topics on disk, and the one place where their records become whole conversations. */
package dev.turnlog.read.mirror;
