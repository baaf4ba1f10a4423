import { route } from "./address.js";
import { aside, button, el } from "./dom.js";
import { count, dollars, tokensOf } from "./words.js";

/** The table of Usage. How it is sorted stands in the address. */

/** @typedef {import("../../../../../viewer-types").Spent} Spent */
/** @typedef {Spent & { key: string, href: string }} Line */

const SHOWN = 1000;

/** The first three are the parts of a bar. @type {{ id: string, name: string, of: (spent: Spent) => number }[]} */
const FIGURES = [
  { id: "cached", name: "cached input", of: (spent) => spent.cachedInputTokens },
  { id: "fresh", name: "other input", of: (spent) => spent.inputTokens - spent.cachedInputTokens },
  { id: "output", name: "output", of: (spent) => spent.outputTokens },
  { id: "tokens", name: "total tokens", of: tokensOf },
  { id: "cost", name: "estimated cost", of: (spent) => spent.estimatedCostUsd ?? -1 },
];

/** @param {Line[]} lines @returns {Spent} */
function totalOf(lines) {
  /** @param {keyof Spent} field */
  const sum = (field) => lines.reduce((total, line) => total + (line[field] ?? 0), 0);
  return {
    inputTokens: sum("inputTokens"),
    cachedInputTokens: sum("cachedInputTokens"),
    outputTokens: sum("outputTokens"),
    unpricedTokens: sum("unpricedTokens"),
    estimatedCostUsd: lines.every((line) => line.estimatedCostUsd === null) ? null : sum("estimatedCostUsd"),
  };
}

/** A title stands in for its column's heading on a phone. @param {string} key @param {Node | string} name @param {Spent} spent @param {number} most the tokens of a full bar */
function row(key, name, spent, most) {
  const bar = FIGURES.slice(0, most ? 3 : 0).map(({ id, of }) => {
    const span = el("span", { className: id });
    span.style.width = `${(100 * of(spent)) / most}%`;
    return span;
  });
  const cells = FIGURES.map(({ id, name: title, of }) =>
    el(
      "td",
      { title },
      id === "cost" ? dollars(spent.estimatedCostUsd, spent.unpricedTokens) : of(spent).toLocaleString("en"),
    ),
  );
  const line = el(
    "tr",
    {},
    el("th", { scope: "row" }, name),
    el("td", {}, el("div", { className: "bar" }, ...bar)),
    ...cells,
  );
  line.dataset.key = key;
  return line;
}

/** @param {string} heading @param {Line[]} lines @param {boolean} byTime whether the newest comes first until the reader sorts @param {() => unknown} onSort */
export function spendingTable(heading, lines, byTime, onSort) {
  const { detail } = route();
  const sort = detail.get("sort") ?? (byTime ? "name" : "tokens");
  const up = detail.has("up");
  const figure = FIGURES.find(({ id }) => id === sort);
  const sorted = lines.toSorted(
    (a, b) =>
      (up ? 1 : -1) * (figure ? figure.of(a) - figure.of(b) : a.key.localeCompare(b.key, "en", { numeric: true })),
  );
  /** @param {{ id: string, name: string }} column */
  const head = ({ id, name }) =>
    el(
      "th",
      { className: `key ${id}`, ariaSort: id === sort ? (up ? "ascending" : "descending") : null },
      button(name, () => {
        const rising = id === sort ? !up : id === "name" && !byTime;
        history.replaceState(history.state, "", `${location.hash.split("?")[0]}?sort=${id}${rising ? "&up" : ""}`);
        onSort();
      }),
    );
  const most = lines.reduce((max, line) => Math.max(max, tokensOf(line)), 1);
  return [
    el(
      "table",
      {},
      el("thead", {}, el("tr", {}, head({ id: "name", name: heading }), el("td", {}), ...FIGURES.map(head))),
      el("tbody", { className: "sum" }, row("", "Total", totalOf(lines), 0)),
      el(
        "tbody",
        {},
        ...sorted.slice(0, SHOWN).map((line) => row(line.href, el("a", { href: line.href }, line.key), line, most)),
      ),
    ),
    lines.length > SHOWN && aside(`The total includes ${count(lines.length - SHOWN, "more row")}.`),
  ];
}
