/**
 * The <em>shipper</em>, which follows the files on one host and produces what is new in them to the input topics.
 * Delivery is at least once, and the topology drops what it already has.
 *
 * <p>The topology reports what it has accepted as <em>receipts</em>, the records of the {@code files} topic. Lines just
 * appended to a file that was up to date are <em>live</em>. Everything else that is still unsent is the
 * <em>backlog</em>.
 */
package dev.turnlog.ingest.ship;
