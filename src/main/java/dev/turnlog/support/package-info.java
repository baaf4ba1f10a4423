/** Small tools that every layer uses: JSON within limits, hashes and times. */
package dev.turnlog.support;
