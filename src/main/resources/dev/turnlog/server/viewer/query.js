import { chosen } from "./address.js";

/** What the filters in the address mean to each route of the API. */

/** A running thread that has written nothing for so long counts as silent. */
export const SILENCE = "10m";

/** These choose among hits, and so apply only to a search. */
export const OF_SEARCH = ["role", "tool", "thread", "sort"];

/** @param {Record<string, string | null | undefined>} parameters @returns {Record<string, string>} */
const given = (parameters) =>
  Object.fromEntries(
    Object.entries(parameters).flatMap(([name, value]) => (value?.trim() ? [[name, value.trim()]] : [])),
  );

/** @param {string[]} names */
const picked = (names) => given(Object.fromEntries(names.map((name) => [name, chosen().get(name)])));

/** The browser's midnight that begins a day, or a later one. @param {string | null} day @param {number} [later] */
export function midnight(day, later = 0) {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  return Number.isNaN(date.getTime()) ? undefined : date.toISOString();
}

/** A label that is still being typed has no value yet, and filters nothing. */
function ofLabels() {
  const { owner, label } = picked(["owner", "label"]);
  return [owner && `owner=${owner}`, label]
    .filter((pair) => pair !== undefined)
    .filter((pair) => /^[^=]+=./.test(pair));
}

/** Where and how a thread works, whatever its status and time. */
export const ofPlace = () => ({
  ...picked(["host", "folder", "repository", "branch", "agent", "kind"]),
  ...given({ usedModel: chosen().get("model") }),
  ...(ofLabels().length > 0 && { label: ofLabels() }),
});

const ofState = () => given({ status: chosen().get("status"), until: chosen().has("silent") ? SILENCE : undefined });

/** The range of dates includes its last day. */
const range = () => ({
  from: midnight(chosen().get("from")) ?? chosen().get("within"),
  to: midnight(chosen().get("to"), 1),
});

/** The range is of a thread's last update. */
export const forThreads = () => ({ ...ofPlace(), ...ofState(), ...given({ since: range().from, until: range().to }) });

/** The range is of the spending. */
export const forUsage = () => ({
  ...ofPlace(),
  ...ofState(),
  ...given(range()),
  timezone: Intl.DateTimeFormat().resolvedOptions().timeZone,
});

/** The range is of the messages. */
export const forSearch = () => ({ ...ofPlace(), ...ofState(), ...given(range()), ...picked(["q", ...OF_SEARCH]) });

export const isSearching = () => Boolean(chosen().get("q")?.trim());
