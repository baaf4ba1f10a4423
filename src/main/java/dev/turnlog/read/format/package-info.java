/** Writes conversations out. Users' text stays text in each format. */
package dev.turnlog.read.format;
