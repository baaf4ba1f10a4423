/** The records of the input and housekeeping topics, and the encoding of every record. Fields are in {@code schemas/}. */
package dev.turnlog.envelope;
