/** A shipper's way straight to the brokers. */
package dev.turnlog.ingest.direct;
