import { linkTo } from "./address.js";
import { ask } from "./api.js";
import { el, facts, state } from "./dom.js";
import { forSearch } from "./query.js";
import { count, titleOf, when } from "./words.js";

const PAGE = 50;

/** The hits of one search. */
export class Hits {
  /** A busy fleet always has new text, and each search costs the server work and a record in the audit. */
  pause = 3000;

  /** @param {import("../../../../../viewer-types").Panel} panel */
  constructor(panel) {
    this.panel = panel;
  }

  async load() {
    const { pages, signal } = this.panel;
    const query = { ...forSearch(), limit: `${PAGE}` };
    const loaded = await pages.load(
      (after) => ask("search", { ...query, ...(after && { after }) }, signal),
      (page) => page.next,
    );
    const [{ total, indexed }] = loaded;
    this.panel.show([
      el("p", { className: "total", role: "status" }, total ? count(total, "hit") : "Nothing matches."),
      ...loaded.flatMap((page) => page.hits).map(rowOf),
      pages.button("More hits"),
      !indexed && state("The index is still being built."),
    ]);
    if (!indexed) this.panel.reload();
  }

  changed() {
    this.panel.reload();
  }

  /** @param {string} link */
  isCurrent(link) {
    return link === location.hash;
  }
}

/** @param {import("../../../../../viewer-types").Hit} hit */
function rowOf(hit) {
  const { threadId, view, key, part, field, tool, snippet } = hit;
  const href =
    part === null
      ? linkTo(threadId)
      : linkTo(threadId, view, key, { part, field, at: `${hit.start}`, word: snippet.match });
  return el(
    "a",
    { className: "row", href },
    el("b", {}, titleOf(hit)),
    facts(field.replace("_", " ") + (tool ? ` of ${tool.slice(0, 60)}` : ""), when(hit.timestamp)),
    el("p", {}, snippet.before, el("mark", {}, snippet.match), snippet.after),
  );
}
