/** The JSON form of the tables' rows. */
package dev.turnlog.records.json;
