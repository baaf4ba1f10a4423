import { aside, el } from "./dom.js";
import { count } from "./words.js";

/** @param {string} label @param {number} [share] */
const bar = (label, share) =>
  el(
    "label",
    { className: "progress" },
    share === undefined ? label : `${label}: ${Math.floor(100 * share)}%`,
    el("progress", share === undefined ? {} : { value: share }),
  );

/** What keeps the page's figures from being whole. A limited token learns only that something does. @param {import("../../../../../viewer-types").Answers["progress"]} progress */
export function progressOf({ whole, imports = [], waitingRecords, hasProcessor, rebuild }) {
  if (whole) return [];
  const waiting = count(waitingRecords ?? 0, "record");
  return [
    el("p", { className: "warning", role: "status" }, "The history is not whole yet, so these figures may be too low."),
    ...imports.map(({ host, doneBytes, foundBytes }) => bar(`Importing from ${host}`, doneBytes / (foundBytes || 1))),
    Boolean(waitingRecords) &&
      (hasProcessor ? bar(`Importing: ${waiting} to go`) : aside(`No processor is running. Waiting: ${waiting}.`)),
    typeof rebuild === "number" && bar("Rebuilding the history", rebuild),
  ];
}
