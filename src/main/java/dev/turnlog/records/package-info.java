/** Every record that stands in a topic, with the topics' names and keys. Each field is documented in {@code schemas/}. */
package dev.turnlog.records;
