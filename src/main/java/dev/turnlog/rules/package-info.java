/** The contract's rules as plain Java, with no Kafka in them. This package has what both inputs share. */
package dev.turnlog.rules;
