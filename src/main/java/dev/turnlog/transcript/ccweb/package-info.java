/**
 * Parses snapshots. A <em>snapshot</em> is the JSON file in which cc-web, a web front end for Codex and Claude Code,
 * saves its own copy of a conversation. All knowledge of cc-web's format is here.
 */
package dev.turnlog.transcript.ccweb;
