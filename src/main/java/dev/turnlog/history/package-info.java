/** The records of the output topics, and what every rule shares. Each field is documented in {@code schemas/}. */
package dev.turnlog.history;
