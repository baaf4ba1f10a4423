import { linkTo, route } from "./address.js";
import { ask, threadIfAny } from "./api.js";
import { badge, el, facts, state } from "./dom.js";
import { forThreads } from "./query.js";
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
  #drawing = 0;
  /** What has been pushed since the last load began, and so may be newer than its pages. @type {Map<string, Thread> | null} */
  #pushed = null;
  pause = 1000;
  filtered = Object.keys(forThreads()).length > 0;

  /** @param {import("../../../../../viewer-types").Panel} panel */
  constructor(panel) {
    this.panel = panel;
  }

  async load() {
    const pushed = (this.#pushed = new Map());
    const query = { ...forThreads(), limit: `${PAGE}` };
    const pages = await this.panel.pages.load(
      (before) => ask("threads", { ...query, ...(before && { before }) }, this.panel.signal),
      (page) => page.older,
    );
    const loaded = new Map(pages.flatMap((page) => page.threads).map((thread) => [thread.threadId, thread]));
    const parents = await this.#parentsOf(loaded);

    this.#threads = new Map([...loaded, ...pushed]);
    this.#parents = parents;
    this.#pushed = null;
    this.#draw();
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
    else if (this.#threads.size > (this.panel.pages.count + 1) * PAGE) this.panel.reload();
    else this.#drawing ||= setTimeout(() => this.#draw(), 200);
  }

  /** @param {string} link */
  isCurrent(link) {
    const { page, steps } = route();
    return page === "thread" && link === linkTo(steps[0] ?? "");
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

    const rows = [...this.#families()].map(([thread, depth]) => {
      const parent = this.#parentOf(thread);
      return el(
        "a",
        { className: depth ? "row child" : "row", href: linkTo(thread.threadId) },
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
    });
    const empty = this.filtered
      ? "No thread matches these filters."
      : "No threads yet. They appear as agents write them.";
    this.panel.show(rows.length ? [...rows, this.panel.pages.button("More threads")] : [state(empty)]);
  }
}
