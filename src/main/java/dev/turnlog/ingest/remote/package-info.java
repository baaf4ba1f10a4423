/** A shipper's way through a gateway, and the protocol that both speak. */
package dev.turnlog.ingest.remote;
