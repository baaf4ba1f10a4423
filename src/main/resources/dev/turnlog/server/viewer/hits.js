import { linkTo } from "./address.js";
import { ask } from "./api.js";
import { button, el, facts, Kept, redraw, state } from "./dom.js";
import { count, titleOf, when } from "./words.js";

/** @typedef {import("../../../../../viewer-types").Hit} Hit */

const PAGE = 50;

/** The hits of one search, a page at a time. */
export class Hits {
  /** @type {Kept<HTMLAnchorElement>} */
  #rows = new Kept();
  /** @type {Hit[]} */
  #hits = [];
  /** Whether the next load adds a page, and does not search afresh. */
  #goesOn = false;
  /** @type {string | null} */
  #next = null;
  #more = button("More hits", () => {
    this.#goesOn = true;
    this.panel.reload();
  });

  /** @param {import("../../../../../viewer-types").Query} query @param {import("../../../../../viewer-types").Panel} panel */
  constructor(query, panel) {
    this.query = query;
    this.panel = panel;
  }

  async load() {
    const after = this.#goesOn ? this.#next : null;
    this.#goesOn = false;
    const page = await ask("search", { ...this.query, limit: `${PAGE}`, ...(after && { after }) }, this.panel.signal);
    const earlier = after ? this.#hits : [];
    this.#hits = [...earlier, ...page.hits];
    this.#next = page.next;
    this.#rows.begin();
    const rows = this.#hits.map((hit) => this.#row(hit));
    this.markCurrent();
    const total = el(
      "p",
      { className: "total", role: "status" },
      page.total ? count(page.total, "hit") : "Nothing matches.",
    );
    const building = page.indexed ? [] : [state("The index is still being built.")];
    this.panel.show([total, ...rows, ...(page.next ? [this.#more] : []), ...building]);
    if (after) rows[earlier.length]?.focus();
    // A busy fleet is never wholly indexed, and a new search would take away the pages that were asked for.
    else if (!page.indexed) this.panel.reload();
  }

  markCurrent() {
    for (const [href, row] of this.#rows.now) row.ariaCurrent = href === location.hash ? "page" : null;
  }

  /** @param {Hit} hit */
  #row(hit) {
    const { threadId, view, key, part, field, tool, snippet } = hit;
    const href =
      part === null
        ? linkTo(threadId)
        : linkTo(threadId, view, key, { part, field, at: `${hit.start}`, word: snippet.match });
    const row = this.#rows.take(href, () => el("a", { className: "row", href }));
    redraw(
      row,
      el("b", {}, titleOf(hit)),
      facts(field.replace("_", " ") + (tool ? ` of ${tool.slice(0, 60)}` : ""), when(hit.timestamp)),
      el("p", {}, snippet.before, el("mark", {}, snippet.match), snippet.after),
    );
    return row;
  }
}
