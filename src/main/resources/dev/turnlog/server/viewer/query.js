import { chosen } from "./address.js";

/** What the filters in the address mean to each route of the API. */

/** @type {Record<string, number>} */
const MILLIS = { m: 60_000, h: 3_600_000, d: 86_400_000 };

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
  // Where the clocks skip midnight a day begins at one, so the days are added before the time is found.
  const [year = NaN, month = NaN, first = NaN] = (day ?? "").split("-").map(Number);
  const date = new Date(year, month - 1, first + later);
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

/** A thread may have used several models, and only the chosen one's requests count. */
export const ofSpending = () => ({ ...ofPlace(), ...given({ spentOn: chosen().get("model") }) });

function ofState() {
  const { status, silent } = picked(["status", "silent"]);
  return given({ status, silent: silent && String(silent !== "0") });
}

/** The range of dates includes its last day. With "within" too, the later start counts. */
function range() {
  const day = midnight(chosen().get("from"));
  const within = chosen().get("within") ?? "";
  const start = Date.now() - parseInt(within) * (MILLIS[within.slice(-1)] ?? NaN);
  return { from: !day || start > Date.parse(day) ? within : day, to: midnight(chosen().get("to"), 1) };
}

/** The range is of a thread's last update. */
export const forThreads = () => ({ ...ofPlace(), ...ofState(), ...given({ since: range().from, until: range().to }) });

/** The range is of the spending. */
export const forUsage = () => ({ ...ofSpending(), ...ofState(), ...given(range()) });

/** The range is of the turns' ends. */
export function forTurns() {
  const { status, silent } = ofState();
  return { ...ofPlace(), ...given({ threadStatus: status, silent, ...range() }) };
}

/** The range is of the messages. */
export const forSearch = () => ({ ...ofPlace(), ...ofState(), ...given(range()), ...picked(["q", ...OF_SEARCH]) });

export const isSearching = () => Boolean(chosen().get("q")?.trim());
