import { ask, Refusal } from "./api.js";
import { el } from "./dom.js";
import { count } from "./words.js";

/** @typedef {import("../../../../../viewer-types").Status} Status */

/** A live fleet always has a few records under way. */
const NOTABLE_LAG = 1000;

let forbidden = false;

/** The status of the whole set, unless the token is limited to some threads. @param {AbortSignal} wanted */
export async function statusIfAllowed(wanted) {
  try {
    return forbidden ? undefined : await ask("status", {}, wanted);
  } catch (error) {
    forbidden = error instanceof Refusal && error.status === 403;
    if (!forbidden) throw error;
  }
}

/** @param {string} label @param {number} [share] */
const bar = (label, share) =>
  el(
    "label",
    { className: "progress" },
    share === undefined ? label : `${label}: ${Math.floor(100 * share)}%`,
    el("progress", share === undefined ? {} : { value: share }),
  );

/** A bar for each import or rebuild that is under way. @param {Status} status */
export function progressOf({ hosts, rebuild, lag, threads }) {
  const imports = hosts.flatMap(({ host, state, backlog }) =>
    backlog && state !== "dead" ? [bar(`Importing from ${host}`, backlog.doneBytes / (backlog.foundBytes || 1))] : [],
  );
  const waiting = !imports.length && lag > (threads ? NOTABLE_LAG : 0);
  return [
    ...imports,
    ...(waiting ? [bar(`Importing: ${count(lag, "record")} to go`)] : []),
    ...(rebuild.running ? [bar("Rebuilding the history", rebuild.progress)] : []),
  ];
}
