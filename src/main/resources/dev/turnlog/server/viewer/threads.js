import { get } from "./api.js";
import { arrange, badge, count, el, find, linkTo, state, when } from "./dom.js";
import { Filters } from "./filters.js";
import { Hits } from "./hits.js";

/** @typedef {import("../../../../../viewer-types").Thread} Thread */

const PAGE = 100;

/** The side panel: threads with their live status or, while there is a query, its hits. */
export class ThreadList {
  /** @type {Map<string, { thread: Thread, row: HTMLAnchorElement }>} */
  #rows = new Map();
  #hasMore = false;
  #request = 0;
  #timer = 0;
  #current = "";
  #list = find("#list", HTMLElement);
  #search = find("#search", HTMLInputElement);
  #filters = new Filters(() => this.#restart());
  #pages = 1;
  #more = el("button", { type: "button", onclick: () => this.#load(++this.#pages) }, "More threads");

  constructor() {
    this.#list.replaceChildren(state("Loading…"));
    this.#search.oninput = () => this.#restart();
  }

  #restart() {
    this.#filters.offerForSearch(Boolean(this.#search.value.trim()));
    this.#cancelRefresh();
    this.#pages = 1;
    this.refresh(150);
  }

  #cancelRefresh() {
    clearTimeout(this.#timer);
    this.#timer = 0;
  }

  /** Loads the list again soon. Calls in between share that load. */
  refresh(delay = 0) {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      this.#load(this.#pages);
    }, delay);
  }

  /** @param {string} threadId */
  select(threadId) {
    this.#current = threadId;
    for (const [id, { row }] of this.#rows) row.ariaCurrent = id === threadId ? "page" : null;
  }

  /** @param {string} threadId @param {Thread} [thread] absent if it was removed */
  changed(threadId, thread) {
    if (this.#search.value.trim()) return thread ? undefined : this.refresh(500);
    // Only the server knows whether a thread passes the filters.
    if (this.#filters.parameters().length) return this.refresh(500);
    if (thread) this.#put(thread);
    else this.#rows.delete(threadId);
    this.#draw();
  }

  /** Rows that are already shown keep their elements, and so the focus. @param {number} pages */
  async #load(pages) {
    const request = ++this.#request;
    const q = this.#search.value.trim();
    try {
      if (q) return await this.#loadHits(new Hits(q, this.#filters.parameters()), request);
      const query = new URLSearchParams([...this.#filters.parameters(), ["limit", `${PAGE}`]]);
      /** @type {Map<string, Thread>} */
      const threads = new Map();
      for (let page = 0, more = true; page < pages && more; page++) {
        const body = await (await get(`/api/threads?${query}`)).json();
        if (request !== this.#request) return;
        for (const thread of body.threads) threads.set(thread.threadId, thread);
        query.set("before", body.older);
        more = this.#hasMore = Boolean(body.older);
      }
      for (const id of this.#rows.keys()) if (!threads.has(id)) this.#rows.delete(id);
      for (const thread of threads.values()) this.#put(thread);
      this.#draw();
    } catch (error) {
      if (request === this.#request)
        this.#list.replaceChildren(state(error instanceof Error ? error.message : "The list could not be loaded."));
    }
  }

  /** @param {Thread} thread */
  #put(thread) {
    const row = this.#rows.get(thread.threadId)?.row ?? el("a", { className: "row", href: linkTo(thread.threadId) });
    row.ariaCurrent = thread.threadId === this.#current ? "page" : null;
    row.replaceChildren(
      el("b", {}, (thread.title ?? "Untitled").slice(0, 200)),
      el(
        "span",
        { className: "facts" },
        badge(thread.status),
        el("span", {}, when(thread.updatedAt)),
        el("span", {}, count(thread.messageCount, "message")),
        thread.warnings.length > 0 && el("span", { className: "flag" }, count(thread.warnings.length, "warning")),
      ),
    );
    this.#rows.set(thread.threadId, { thread, row });
  }

  #draw() {
    /** @param {{ thread: Thread }} entry */
    const updated = ({ thread }) => Date.parse(thread.updatedAt ?? "") || 0;
    const all = [...this.#rows.values()].sort((a, b) => updated(b) - updated(a));
    const children = Map.groupBy(all, ({ thread }) => thread.parentThreadId);
    /** @type {Set<HTMLElement>} */
    const rows = new Set();
    /** @param {(typeof all)[number]} entry @param {boolean} child */
    const add = ({ thread, row }, child) => {
      if (rows.has(row)) return;
      row.classList.toggle("child", child);
      rows.add(row);
      for (const below of children.get(thread.threadId) ?? []) add(below, true);
    };
    for (const entry of all) if (!this.#rows.has(entry.thread.parentThreadId ?? "")) add(entry, false);
    for (const entry of all) add(entry, false);
    const empty = this.#filters.parameters().length
      ? "No thread matches these filters."
      : "No threads yet. They appear as Codex writes them.";
    arrange(this.#list, rows.size ? [...rows, ...(this.#hasMore ? [this.#more] : [])] : [state(empty)]);
  }

  /** @param {Hits} hits @param {number} request @param {boolean} [continued] */
  async #loadHits(hits, request, continued) {
    const rows = await hits.more();
    if (request !== this.#request) return;
    const more = el("button", { type: "button" }, "More hits");
    more.onclick = () => {
      more.disabled = true;
      this.#cancelRefresh();
      this.#loadHits(hits, ++this.#request, true).catch(() => (more.disabled = false));
    };
    arrange(this.#list, hits.elements(more));
    if (continued) rows[0]?.focus();
    // A busy fleet is never wholly indexed, and a new search would take away the pages that were asked for.
    else if (!hits.indexed) this.refresh(2000);
  }
}
