import { get } from "./api.js";
import { count, el, linkTo, state, when } from "./dom.js";

/** @typedef {import("../../../../../viewer-types").Hit} Hit */

const PAGE = 50;

/** The hits of one search, a page at a time. */
export class Hits {
  /** @type {HTMLAnchorElement[]} */
  #rows = [];
  #total = 0;
  /** @type {string | null} */
  #next = null;
  #query;
  indexed = true;

  /** @param {string} q @param {string[][]} filters */
  constructor(q, filters) {
    this.#query = new URLSearchParams([["q", q], ...filters, ["limit", `${PAGE}`]]);
  }

  /** Loads the next page, and returns its rows. */
  async more() {
    if (this.#next) this.#query.set("after", this.#next);
    /** @type {{ hits: Hit[], total: number, next: string | null, indexed: boolean }} */
    const page = await (await get(`/api/search?${this.#query}`)).json();
    const rows = page.hits.map(row);
    this.#rows.push(...rows);
    this.#total = page.total;
    this.#next = page.next;
    this.indexed = page.indexed;
    return rows;
  }

  /** @param {HTMLElement} more the button that leads on */
  elements(more) {
    const building = this.indexed ? [] : [state("The index is still being built.")];
    if (!this.#rows.length) return this.indexed ? [state("Nothing matches.")] : building;
    const total = el("p", { className: "total", role: "status" }, count(this.#total, "hit"));
    return [total, ...this.#rows, ...(this.#next ? [more] : []), ...building];
  }
}

/** @param {Hit} hit */
function row({ threadId, view, key, part, title, field, tool, timestamp, snippet }) {
  const where = field.replace("_", " ") + (tool ? ` of ${tool.slice(0, 60)}` : "");
  return el(
    "a",
    { className: "row", href: linkTo(threadId, view, part === null ? undefined : key) },
    el("b", {}, title || "Untitled"),
    el("span", { className: "facts" }, el("span", {}, where), el("span", {}, when(timestamp))),
    el("p", {}, snippet.before, el("mark", {}, snippet.match), snippet.after),
  );
}
