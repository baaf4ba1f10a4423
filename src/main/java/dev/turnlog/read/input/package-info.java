/** Puts a thread's rollout files together again from the input topic. */
package dev.turnlog.read.input;
