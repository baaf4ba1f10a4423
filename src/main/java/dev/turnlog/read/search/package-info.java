/** Lucene indexes of threads and of their text. They are caches of the topics. */
package dev.turnlog.read.search;
