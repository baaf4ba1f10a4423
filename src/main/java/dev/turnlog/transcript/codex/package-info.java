/**
 * All that turnlog knows of Codex: its home, its lines and its tools. A line of any Codex version is first parsed into
 * a typed {@link dev.turnlog.transcript.codex.Event}, and the reader then tells the history's builder what that means.
 *
 * <p>A <em>rollout</em> is the JSON Lines file that Codex writes for a <em>thread</em>, which is one conversation. A
 * <em>turn</em> is one run of the agent, usually from a prompt to its answer. Codex stores most content twice: as a
 * <em>response item</em>, which is what the model saw, and as an <em>event</em>, which is what the user saw.
 *
 * <p>Rollouts come in two formats. A <em>paginated</em> file, the newer kind, numbers its lines and can continue
 * another file. A <em>legacy</em> file does neither. <em>Migration</em> is Codex rewriting a legacy file as a paginated
 * one.
 *
 * <p>These lines are known, and skipped. Names in capitals are those of {@code item_completed} events.
 *
 * <ul>
 *   <li>A tool's end event or item, such as {@code patch_apply_end} or {@code McpToolCall};
 *       {@code dynamic_tool_call_request}; {@code retained_context}. The call and its output have response items. The
 *       end of a script's call or of a background command has none, and is kept.
 *   <li>{@code Plan}, {@code HookPrompt}. A response item has the same text.
 *   <li>{@code entered_review_mode}, {@code exited_review_mode}, {@code EnteredReviewMode}, {@code ExitedReviewMode}.
 *       The request and the findings are also messages.
 *   <li>{@code context_compacted}, {@code ContextCompaction}, {@code compaction}, {@code compaction_summary},
 *       {@code context_compaction}, an item marked {@code compaction_output}. The {@code compacted} line makes the
 *       note. These repeat it or are encrypted.
 *   <li>{@code sub_agent_activity}, {@code SubAgentActivity}, {@code inter_agent_communication_metadata}. The call, the
 *       mail and the sub-agent's own thread say the same.
 *   <li>{@code item_started}, a {@code guardian_assessment} in progress. The line for its end follows.
 *   <li>A {@code realtime_item} that is no transcript. It marks a session's start or end, or points to an input or
 *       answer that has its own line.
 *   <li>{@code world_state}, {@code dynamic_tools_updated}, {@code configuration_update}, {@code additional_tools},
 *       {@code ghost_snapshot}, {@code security_risk_score}, {@code record_type} lines. Codex's own state, which nobody
 *       said or saw.
 *   <li>A {@code token_count} whose total is zero. It reports no request.
 * </ul>
 */
package dev.turnlog.transcript.codex;
