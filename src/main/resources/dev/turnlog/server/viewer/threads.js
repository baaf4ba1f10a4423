import { linkTo, route } from "./address.js";
import { ask, threadIfAny } from "./api.js";
import { badge, button, el, facts, Kept, redraw, state } from "./dom.js";
import { count, placeOf, titleOf, when } from "./words.js";

/** @typedef {import("../../../../../viewer-types").Thread} Thread */

const PAGE = 100;

/** @param {Thread} thread */
const updated = (thread) => Date.parse(thread.updatedAt ?? "") || 0;

/** The threads that pass the filters. Without filters, sub-agents stand under their parents. */
export class ThreadList {
  /** @type {Map<string, Thread>} */
  #threads = new Map();
  /** The parents that are not on the loaded pages. One that does not exist has no value. @type {Map<string, Thread | undefined>} */
  #parents = new Map();
  /** @type {Kept<HTMLAnchorElement>} */
  #rows = new Kept();
  #pages = 1;
  #hasMore = false;
  #drawing = 0;
  /** What has been pushed since the last load began, and so may be newer than its pages. @type {Map<string, Thread> | null} */
  #pushed = null;
  #more = button("More threads", () => {
    this.#pages++;
    this.panel.reload();
  });

  /** @param {import("../../../../../viewer-types").Query} filters @param {import("../../../../../viewer-types").Panel} panel */
  constructor(filters, panel) {
    this.filters = filters;
    this.filtered = Object.keys(filters).length > 0;
    this.panel = panel;
  }

  async load() {
    const pushed = (this.#pushed = new Map());
    /** @type {Thread[]} */
    const threads = [];
    /** @type {string | null} */
    let before = null;
    for (let page = 0; page < this.#pages && (page === 0 || before); page++) {
      /** @type {import("../../../../../viewer-types").Answers["threads"]} */
      const body = await ask(
        "threads",
        { ...this.filters, limit: `${PAGE}`, ...(before && { before }) },
        this.panel.signal,
      );
      threads.push(...body.threads);
      before = body.older;
    }
    const loaded = new Map(threads.map((thread) => [thread.threadId, thread]));
    const parents = await this.#parentsOf(loaded);
    const shown = this.#rows.now;
    this.#threads = new Map([...loaded, ...pushed]);
    this.#parents = parents;
    this.#pushed = null;
    this.#hasMore = Boolean(before);
    const onMore = document.activeElement === this.#more;
    this.#draw();
    if (onMore) [...this.#rows.now].find(([id]) => !shown.has(id))?.[1].focus();
  }

  /** @param {Map<string, Thread>} threads */
  async #parentsOf(threads) {
    /** @type {Map<string, Thread | undefined>} */
    const parents = new Map();
    const children = [...threads.values()];
    for (const { parentThreadId: id } of children) {
      if (!id || threads.has(id) || parents.has(id)) continue;
      const parent = await threadIfAny(id, this.panel.signal);
      parents.set(id, parent);
      if (parent) children.push(parent);
    }
    return parents;
  }

  /** @param {Thread} thread */
  changed(thread) {
    // Only the server knows whether a thread passes the filters.
    if (this.filtered) return this.panel.reload();
    const parent = thread.parentThreadId;
    this.#threads.set(thread.threadId, thread);
    this.#pushed?.set(thread.threadId, thread);
    if (parent && !this.#threads.has(parent) && !this.#parents.has(parent)) this.panel.reload();
    // An import brings more threads than a page can hold, and a load goes back to the newest.
    else if (this.#threads.size > (this.#pages + 1) * PAGE) this.panel.reload();
    else this.#drawing ||= setTimeout(() => this.#draw(), 200);
  }

  markCurrent() {
    const { page, steps } = route();
    for (const [id, row] of this.#rows.now) row.ariaCurrent = page === "thread" && id === steps[0] ? "page" : null;
  }

  /** @param {Thread} thread */
  #parentOf({ parentThreadId: id }) {
    return id ? (this.#threads.get(id) ?? this.#parents.get(id)) : undefined;
  }

  /** A family stands where its newest member would. @returns {Map<Thread, number>} each thread with its depth, in order */
  #families() {
    const newestFirst = [...this.#threads.values()].sort((a, b) => updated(b) - updated(a));
    if (this.filtered) return new Map(newestFirst.map((thread) => [thread, 0]));
    /** @type {Set<Thread>} */
    const all = new Set();
    for (const newest of newestFirst)
      for (
        let thread = /** @type {Thread | undefined} */ (newest);
        thread && !all.has(thread);
        thread = this.#parentOf(thread)
      )
        all.add(thread);
    const children = Map.groupBy(all, (thread) => this.#parentOf(thread));
    /** @type {Map<Thread, number>} */
    const depths = new Map();
    /** @param {Thread} thread @param {number} depth */
    const add = (thread, depth) => {
      if (depths.has(thread)) return;
      depths.set(thread, depth);
      for (const child of children.get(thread) ?? []) add(child, depth + 1);
    };
    // Threads that name each other as parents have no root, and come last.
    for (const thread of [...(children.get(undefined) ?? []), ...all]) add(thread, 0);
    return depths;
  }

  #draw() {
    clearTimeout(this.#drawing);
    this.#drawing = 0;
    this.#rows.begin();
    const rows = [...this.#families()].map(([thread, depth]) => {
      const row = this.#rows.take(thread.threadId, () => el("a", { className: "row", href: linkTo(thread.threadId) }));
      const parent = this.#parentOf(thread);
      row.classList.toggle("child", depth > 0);
      redraw(
        row,
        el("b", {}, titleOf(thread)),
        thread.parentThreadId &&
          facts(
            `sub-agent${parent && !depth ? ` of ${titleOf(parent).slice(0, 60)}` : ""}`,
            thread.agentName !== thread.title && thread.agentName,
          ),
        facts(
          badge(thread.status),
          when(thread.updatedAt),
          thread.agent,
          thread.owner,
          placeOf(thread),
          count(thread.messageCount, "message"),
          thread.rewrites.length > 0 && el("span", { className: "flag" }, "rewritten"),
          thread.warnings.length > 0 && el("span", { className: "flag" }, count(thread.warnings.length, "warning")),
        ),
      );
      return row;
    });
    this.markCurrent();
    const empty = this.filtered
      ? "No thread matches these filters."
      : "No threads yet. They appear as agents write them.";
    this.panel.show(rows.length ? [...rows, ...(this.#hasMore ? [this.#more] : [])] : [state(empty)]);
  }
}
