/** What the reading commands ask, and its answers from the topics or from a server's cache. */
package dev.turnlog.read.source;
