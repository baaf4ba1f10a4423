/**
 * The records that turnlog stores in its topics, with the topics' names and keys. The Avro schemas in {@code schemas/}
 * document each field.
 */
package dev.turnlog.records;
