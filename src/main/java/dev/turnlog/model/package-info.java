/**
 * The plain values that the library's methods take and return. With {@code dev.turnlog.client}, this is the stable API.
 *
 * <p>A <em>thread</em> is one conversation with an agent, and a <em>turn</em> is one run of the agent within it.
 * <em>Native</em> messages come from the thread's <em>rollout</em>, the log file that the agent writes. A
 * <em>snapshot</em> is the copy of the conversation that a front end such as cc-web saves. The <em>canonical</em>
 * history merges the two.
 */
package dev.turnlog.model;
