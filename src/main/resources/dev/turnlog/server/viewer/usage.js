import { get } from "./api.js";
import { backLink, el, state, switcher } from "./dom.js";

/** @typedef {{ estimatedCostUsd: number | null, unpricedTokens: number }} Cost */
/** @typedef {import("../../../../../viewer-types").Usage & Cost & { key: string }} Row */

const GROUPS = ["day", "model", "folder", "host"];

/** @param {Row} row */
const total = (row) => row.inputTokens + row.outputTokens;

/** @param {Cost} cost */
function dollars({ estimatedCostUsd: usd, unpricedTokens }) {
  if (usd === null) return "unpriced";
  const priced = usd > 0 && usd < 0.01 ? "<$0.01" : usd.toLocaleString("en", { style: "currency", currency: "USD" });
  return unpricedTokens ? `${priced} + unpriced` : priced;
}

/** Tokens as a table with bars. @param {HTMLElement} main @param {string} by */
export async function showUsage(main, by) {
  const chart = el("div", { className: "chart" }, state("Loading…"));
  const groups = switcher(GROUPS.map((group) => [group, `#/usage/${group}`, group === by]));
  main.replaceChildren(
    el("header", { className: "top" }, el("div", { className: "line" }, backLink(), el("h1", {}, "Tokens"), groups)),
    chart,
  );
  try {
    /** @type {{ rows: Row[] }} */
    const { rows } = await (await get(`/api/usage?${new URLSearchParams({ by })}`)).json();
    chart.replaceChildren(
      rows.length
        ? table(by === "day" ? rows.reverse() : rows.sort((a, b) => total(b) - total(a)), by)
        : state("No tokens have been spent yet."),
    );
  } catch (error) {
    chart.replaceChildren(state(String(error)));
  }
}

/** @param {Row[]} rows @param {string} by */
function table(rows, by) {
  const most = rows.reduce((max, row) => Math.max(max, total(row)), 1);
  /** @param {Row} row @returns {[string, number][]} */
  const shares = (row) => [
    ["cached", row.cachedInputTokens],
    ["fresh", row.inputTokens - row.cachedInputTokens],
    ["output", row.outputTokens],
  ];
  /** @param {[string, number]} share */
  const segment = ([className, tokens]) => {
    const span = el("span", { className });
    span.style.width = `${(100 * tokens) / most}%`;
    return span;
  };
  const names = { cached: "cached input", fresh: "other input", output: "output" };
  const keys = Object.entries(names).map(([kind, name]) => el("th", { className: `key ${kind}` }, name));
  const body = rows.map((row) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, row.key),
      el("td", {}, el("div", { className: "bar" }, ...shares(row).map(segment))),
      ...shares(row).map(([, tokens]) => el("td", {}, tokens.toLocaleString("en"))),
      el("td", {}, dollars(row)),
    ),
  );
  const heading = el("th", {}, by === "day" ? "day (UTC)" : by);
  return el(
    "table",
    {},
    el("thead", {}, el("tr", {}, heading, el("th", {}), ...keys, el("th", {}, "estimated cost"))),
    el("tbody", {}, ...body),
  );
}
