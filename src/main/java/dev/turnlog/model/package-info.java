/** The plain values that the library's signatures use. With {@code dev.turnlog.client}, this is the stable API. */
package dev.turnlog.model;
