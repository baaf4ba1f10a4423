/** Turns records into Avro's single-object encoding and back, by the schemas in {@code schemas/}. */
package dev.turnlog.records.avro;
