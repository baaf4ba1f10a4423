/** The Kafka Streams application: a thin processor that gives the engine its store and topics. */
package dev.turnlog.streams.topology;
