/**
 * The rules of the tables. The rules of the turns decide what a line means and tell the {@link
 * dev.turnlog.rules.table.Recorder}, which keeps the facts of each turn, call and request. {@link
 * dev.turnlog.rules.table.Rows} makes rows of those facts.
 */
package dev.turnlog.rules.table;
