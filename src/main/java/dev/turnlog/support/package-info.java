/** Small utilities that every layer uses: JSON parsing within limits, hashes and timestamps. */
package dev.turnlog.support;
