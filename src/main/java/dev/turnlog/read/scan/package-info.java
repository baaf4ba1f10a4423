/** Reads threads and rows by going through their partitions from the start. */
package dev.turnlog.read.scan;
