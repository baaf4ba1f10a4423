import { linkTo } from "./address.js";
import { ask, Refusal } from "./api.js";
import { aside, el, switcher } from "./dom.js";
import { forUsage, midnight } from "./query.js";
import { redraw } from "./redraw.js";
import { Screen } from "./screen.js";
import { spendingTable } from "./spending.js";
import { titleOf } from "./words.js";

const GROUPS = ["day", "model", "folder", "repository", "host", "agent", "owner"];

/** A zone may be newer than the server's Java. The browser's offset from UTC then stands in for it. */
let isZoneUnknown = false;

/** @param {import("../../../../../viewer-types").Query} query @param {AbortSignal} wanted @returns {Promise<import("../../../../../viewer-types").Answers["usage"]>} */
async function askUsage(query, wanted) {
  const timezone = isZoneUnknown
    ? (/[+-]\d{4}/.exec(new Date().toTimeString())?.[0] ?? "UTC")
    : Intl.DateTimeFormat().resolvedOptions().timeZone;
  try {
    return await ask("usage", { ...forUsage(), ...query, timezone }, wanted);
  } catch (error) {
    if (isZoneUnknown || !(error instanceof Refusal && error.message.includes("no time zone"))) throw error;
    isZoneUnknown = true;
    return askUsage(query, wanted);
  }
}

/** Tokens and cost by a key or, given one of its values, by the threads that spent them. @param {HTMLElement} main @param {string[]} steps @param {AbortSignal} wanted */
export function showUsage(main, [named, value], wanted) {
  const by = named || "day";
  const screen = new Screen(main, value === undefined ? "Usage" : `Usage of ${value}`, wanted);
  const groups = screen.line.appendChild(el("div", {}));
  /** @param {string[]} labels */
  const drawGroups = (labels) => {
    const keys = [
      ...new Set([...GROUPS, ...labels.filter((name) => name !== "owner").map((name) => `label:${name}`), by]),
    ];
    redraw(groups, switcher(keys.map((key) => [key.replace(/^label:/, ""), `#/usage/${key}`, key === by])));
  };
  drawGroups([]);
  // Without the names of the labels, the other keys still work.
  ask("facets", {}, wanted).then(
    ({ labelNames = [] }) => drawGroups(labelNames.map((name) => name.value)),
    () => {},
  );
  const chart = screen.part("chart", 4000, async () => {
    const { heading, lines, answer } = await (value === undefined ? byGroup(by, wanted) : byThread(by, value, wanted));
    if (!lines.length) return [screen.none("So far there is no spending")];
    const unpriced = lines.some((line) => line.unpricedTokens > 0) ? answer.unpriced : [];
    return [
      ...spendingTable(heading, lines, by === "day" && value === undefined, chart.refresh),
      aside(`The cost is estimated from ${answer.prices}.`),
      unpriced.length > 0 && aside(`It leaves out the models with no price: ${unpriced.join(", ")}.`),
      answer.threadsWithoutRows > 0 && aside("Some threads await a rebuild, and are counted by whole days in UTC."),
      isZoneUnknown && aside(`The server does not know your time zone, so all days are those of ${answer.timezone}.`),
    ];
  });
  screen.add(chart.element);
}

/** A row leads on by its id, since another range may have another spelling of it. @param {string} by @param {AbortSignal} wanted */
async function byGroup(by, wanted) {
  const answer = await askUsage({ by }, wanted);
  const lines = answer.rows.map((row) => ({ ...row, href: `#/usage/${by}/${encodeURIComponent(row.ids[by] ?? "")}` }));
  return { heading: by === "day" ? `day (${answer.timezone})` : by.replace(/^label:/, ""), lines, answer };
}

/** @param {string} by @param {string} value @param {AbortSignal} wanted */
async function byThread(by, value, wanted) {
  // A thread that spent something on a day was updated on it or later, and the others need not be read.
  const since = by === "day" && midnight(value, isZoneUnknown ? -1 : 0);
  const answer = await askUsage({ by: `${by},thread`, ...(since && { since }) }, wanted);
  const lines = answer.rows
    .filter((row) => row.ids[by] === value || row.keys[by] === value)
    .map((row) => ({ ...row, key: titleOf(row).slice(0, 120), href: linkTo(row.keys.thread ?? "") }));
  return { heading: "thread", lines, answer };
}
