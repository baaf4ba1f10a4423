/** Erases threads in place: chooses them, has the processors retract them, and removes their input and their bytes on disk. */
package dev.turnlog.ops.erasure;
