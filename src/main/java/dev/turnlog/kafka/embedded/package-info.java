/** The embedded broker, and the data folder that it lives in. */
package dev.turnlog.kafka.embedded;
