/** Turns a line of any Codex version into a typed event. All knowledge of Codex's format is here. */
package dev.turnlog.rules.rollout;
