/** Reaches a set of topics on a cluster: their names and settings, the clients, and plain reads and writes. */
package dev.turnlog.kafka;
