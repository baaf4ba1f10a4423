import { linkTo } from "./address.js";
import { backLink, badge, el, facts, switcher } from "./dom.js";
import { compact, count, nameOf, reasonOf, titleOf, tokensOf } from "./words.js";

/** @typedef {import("../../../../../viewer-types").Thread} Thread */

/** @type {Record<string, string>} */
const WARNINGS = {
  unreadable_line: "A line of the rollout could not be read and was skipped",
  missing_lines: "Earlier messages are in a file that has not arrived",
  diverged_copy: "Two copies of the rollout disagree",
  id_conflict: "One message has two texts, and the snapshot's is shown",
  base_index_mismatch: "The snapshot is wrong about where it begins",
  snapshot_behind: "The conversation went on outside cc-web. The native view has the rest",
  snapshot_gap: "cc-web did not save some messages. The native view has them",
  native_missing: "The agent's own file has not arrived",
  tail_unproven: "The snapshot has lost some of its messages",
  boundary_unconfirmed: "The snapshot could not be placed in the rollout",
  native_damaged: "The rollout is damaged before the snapshot begins",
};

/** @param {Thread} thread @param {string} view */
function mergeInWords({ merge }, view) {
  if (merge.mode === "native_only") return "";
  if (view === "native") return "Every message of the agent's own file, whatever cc-web saved.";
  if (merge.mode === "snapshot_only")
    return "Only cc-web's snapshot is shown, since a merge could double or misplace messages.";
  return `Merged: ${count(merge.earlier, "earlier message")} from the agent's own file, then cc-web's snapshot, then any live turn.`;
}

/** More than a line's worth are folded. @param {import("../../../../../viewer-types").Relative[]} subAgents */
function linksTo(subAgents) {
  const links = subAgents
    .toReversed()
    .map((agent) => el("a", { href: linkTo(agent.threadId), title: agent.status }, nameOf(agent)));
  return links.length <= 2
    ? facts("Sub-agents:", ...links)
    : el("details", { className: "agents" }, el("summary", {}, count(links.length, "sub-agent")), facts(...links));
}

/**
 * What a thread is, whom it is related to, and what the merge did to it.
 * @param {Thread} thread @param {string} view @param {import("./outline.js").Outline} outline
 */
export function heading(thread, view, { parent, forkedFrom, subAgents }) {
  const { config, threadId, parentThreadId } = thread;
  const merge = mergeInWords(thread, view);
  return [
    el(
      "div",
      { className: "line" },
      backLink(),
      el("h1", {}, titleOf(thread)),
      switcher([
        ["Canonical", linkTo(threadId), view === "canonical"],
        ["Native", linkTo(threadId, "native"), view === "native"],
      ]),
    ),
    facts(
      badge(thread.status),
      count(thread.messageCount, "message"),
      `${compact(tokensOf(thread.usage))} tokens`,
      thread.agent,
      ...Object.entries(thread.labels).map(([name, value]) => `${name}: ${value}`),
      config.model,
      config.cwd,
      thread.branch,
      ...thread.provenance.map((seen) => seen.host),
    ),
    thread.forkedFrom &&
      facts(
        "Forked from",
        el(
          "a",
          { href: linkTo(thread.forkedFrom) },
          forkedFrom ? titleOf(forkedFrom) : "a thread that has not arrived",
        ),
      ),
    parentThreadId &&
      facts(
        `Sub-agent ${thread.agentName ?? ""} of`,
        el("a", { href: linkTo(parentThreadId) }, parent ? titleOf(parent) : "its parent"),
      ),
    subAgents.length > 0 && linksTo(subAgents),
    merge && el("p", { className: "merge" }, merge),
    thread.error && el("p", { className: "warning error" }, reasonOf(thread.error).slice(0, 2000)),
    ...thread.rewrites.map(({ revision, time, host }) =>
      el(
        "p",
        { className: "warning" },
        `Its file on ${host} was rewritten at ${new Date(time).toLocaleString()}. What stood before: `,
        el("code", {}, `turnlog export --revision ${revision} --thread ID`),
      ),
    ),
    ...thread.warnings.map(({ code, detail }) =>
      el("p", { className: "warning" }, `${WARNINGS[code] ?? code} (${detail}).`),
    ),
  ];
}
