/**
 * Merges a thread's two sources into one canonical history: the <em>native</em> messages, which come from the agent's
 * rollout, and the <em>saved</em> messages, which come from cc-web's snapshot.
 *
 * <p>A snapshot may have dropped old messages and may lag behind the rollout, so the merge must find where it begins
 * among the native messages. That place is the <em>boundary</em>. A saved message <em>stands for</em> a native one when
 * both record the same message. Throughout this package, {@code s} is an index into the saved messages and {@code n} an
 * index into the native ones.
 */
package dev.turnlog.history.merge;
