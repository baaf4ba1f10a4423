import { linkTo } from "./address.js";
import { ask, repeat } from "./api.js";
import { backLink, el, facts, failure, redraw, state, switcher } from "./dom.js";
import { progressOf, statusIfAllowed } from "./progress.js";
import { forUsage, midnight } from "./query.js";
import { count, dollars, titleOf, tokensOf } from "./words.js";

/** @typedef {import("../../../../../viewer-types").Spent} Spent */
/** @typedef {import("../../../../../viewer-types").UsageRow} Row */

const GROUPS = ["day", "model", "folder", "repository", "host", "agent", "owner"];
const SHARES = { cached: "cached input", fresh: "other input", output: "output" };
const SHOWN = 1000;
const LABEL_KEYS = 6;

/** @param {Spent} spent @returns {[keyof typeof SHARES, number][]} */
const sharesOf = (spent) => [
  ["cached", spent.cachedInputTokens],
  ["fresh", spent.inputTokens - spent.cachedInputTokens],
  ["output", spent.outputTokens],
];

/** Tokens and cost by a key or, given one of its values, by the threads that spent them. @param {HTMLElement} main @param {string[]} steps @param {AbortSignal} wanted */
export function showUsage(main, [named, value], wanted) {
  const by = named || "day";
  const progress = el("div", {});
  const chart = el("div", { className: "chart" }, state("Loading…"));
  const groups = el("div", {});
  /** @param {string[]} more */
  const drawGroups = (more) => {
    const keys = [...new Set([...GROUPS, ...more, by])];
    redraw(groups, switcher(keys.map((key) => [key.replace(/^label:/, ""), `#/usage/${key}`, key === by])));
  };
  drawGroups([]);
  // Without the names of the labels, the other keys still work.
  labelKeys(wanted).then(drawGroups, () => {});
  const title = el("h1", {}, value === undefined ? "Usage" : `Usage of ${value}`);
  main.replaceChildren(
    el("header", { className: "top" }, el("div", { className: "line" }, backLink(), title, groups)),
    el("div", { className: "page" }, progress, chart),
  );
  /** Spending that is not there may be on its way. Until the status has told, nothing is said of it. */
  let empty = "Loading…";
  /** @type {Node[] | undefined} */
  let figures;
  const draw = () => figures && redraw(chart, ...(figures.length ? figures : [state(empty)]));
  const loadStatus = async () => {
    const status = await statusIfAllowed(wanted);
    const bars = status ? progressOf(status) : [];
    redraw(progress, ...bars);
    empty = bars.length ? "The import has brought no spending yet." : "No spending to show here so far.";
    if (!figures?.length) draw();
  };
  const loadFigures = async () => {
    figures = value === undefined ? await byGroup(by, wanted) : await byThread(by, value, wanted);
    draw();
  };
  repeat(wanted, 3000, loadStatus, (error) => redraw(progress, failure(error)));
  repeat(wanted, 4000, loadFigures, (error) => redraw(chart, failure(error)));
}

/** The keys for the most common labels but the owner. @param {AbortSignal} wanted */
async function labelKeys(wanted) {
  const { labels = [] } = await ask("facets", {}, wanted);
  const names = new Set(labels.map((label) => label.value.replace(/=.*/s, "")));
  return [...names]
    .filter((name) => name !== "owner")
    .slice(0, LABEL_KEYS)
    .map((name) => `label:${name}`);
}

/** @param {Row[]} rows */
const largestFirst = (rows) => rows.toSorted((a, b) => tokensOf(b) - tokensOf(a));

/** @param {string} by @param {AbortSignal} wanted */
async function byGroup(by, wanted) {
  const { rows, timezone, prices } = await ask("usage", { ...forUsage(), by }, wanted);
  /** @param {Row} row */
  const link = ({ key }) => el("a", { href: `#/usage/${by}/${encodeURIComponent(key)}` }, key);
  return table(
    by === "day" ? `day (${timezone})` : by,
    by === "day" ? rows.toReversed() : largestFirst(rows),
    link,
    prices,
  );
}

/** @param {string} by @param {string} value @param {AbortSignal} wanted */
async function byThread(by, value, wanted) {
  // A thread that spent something on a day was updated on it or later, and the others need not be read.
  const since = by === "day" && midnight(value);
  const { rows, prices } = await ask("usage", { ...forUsage(), by: `${by},thread`, ...(since && { since }) }, wanted);
  /** @param {Row} row */
  const link = (row) => el("a", { href: linkTo(row.keys.thread ?? "") }, titleOf(row).slice(0, 120));
  return table("thread", largestFirst(rows.filter((row) => row.keys[by] === value)), link, prices);
}

/** @param {Row[]} rows @returns {Spent} */
function totalOf(rows) {
  /** @param {keyof Spent} field */
  const sum = (field) => rows.reduce((total, row) => total + (row[field] ?? 0), 0);
  return {
    inputTokens: sum("inputTokens"),
    cachedInputTokens: sum("cachedInputTokens"),
    outputTokens: sum("outputTokens"),
    unpricedTokens: sum("unpricedTokens"),
    estimatedCostUsd: rows.every((row) => row.estimatedCostUsd === null) ? null : sum("estimatedCostUsd"),
  };
}

/** @param {string} heading @param {Row[]} rows @param {(row: Row) => HTMLElement} link @param {string} prices */
function table(heading, rows, link, prices) {
  if (!rows.length) return [];
  const most = rows.reduce((max, row) => Math.max(max, tokensOf(row)), 1);
  /** @param {[string, number]} share */
  const segment = ([className, tokens]) => {
    const span = el("span", { className });
    span.style.width = `${(100 * tokens) / most}%`;
    return span;
  };
  /** The title stands in for the column's heading on a phone. @param {Node | string} name @param {Spent} spent @param {Node[]} bar */
  const line = (name, spent, bar) =>
    el(
      "tr",
      {},
      el("th", { scope: "row" }, name),
      el("td", {}, el("div", { className: "bar" }, ...bar)),
      ...sharesOf(spent).map(([kind, tokens]) => el("td", { title: SHARES[kind] }, tokens.toLocaleString("en"))),
      el("td", { title: "estimated cost" }, dollars(spent.estimatedCostUsd, spent.unpricedTokens)),
    );
  const keys = Object.entries(SHARES).map(([kind, name]) => el("th", { className: `key ${kind}` }, name));
  return [
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, el("th", {}, heading), el("td", {}), ...keys, el("th", {}, "estimated cost"))),
      el("tbody", { className: "sum" }, line("Total", totalOf(rows), [])),
      el("tbody", {}, ...rows.slice(0, SHOWN).map((row) => line(link(row), row, sharesOf(row).map(segment)))),
    ),
    facts(
      rows.length > SHOWN && `The total includes ${count(rows.length - SHOWN, "more row")}.`,
      `The cost is estimated from ${prices}.`,
    ),
  ];
}
