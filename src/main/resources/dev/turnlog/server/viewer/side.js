import { chosen, onAddress, recalled, remember } from "./address.js";
import { failure, find, state } from "./dom.js";
import { Hits } from "./hits.js";
import { Pages } from "./pages.js";
import { forSearch, forThreads, isSearching } from "./query.js";
import { redraw } from "./redraw.js";
import { ThreadList } from "./threads.js";

/** Threads enter and leave a window such as "within an hour" with no change of their own. */
const AGING = 5000;

/** The side panel: the threads with their live status or, while there is a query, its hits. */
export class SidePanel {
  #element = find("#list", HTMLElement);
  #query = "";
  #wanted = new AbortController();
  /** @type {ThreadList | Hits | undefined} */
  #list;
  #pages = new Pages(1, this.#element, () => this.#loadNow());
  /** @type {Promise<unknown>} */
  #loading = Promise.resolve();
  /** @type {Promise<unknown>} */
  #entering = Promise.resolve();
  #timer = 0;
  /** It is kept here since a list that is hidden, as on a phone, has none. */
  #top = 0;

  constructor() {
    this.#element.replaceChildren(state("Loading…"));
    this.#element.onscroll = () => this.#notePlace();
    onAddress(() => this.#followAddress());
    this.#followAddress();
    setInterval(() => (chosen().has("within") || chosen().has("silent")) && this.#loadSoon(), AGING);
  }

  #notePlace() {
    if (this.#element.checkVisibility()) this.#top = this.#element.scrollTop;
    remember("list", { top: this.#top, pages: this.#pages.count });
  }

  #followAddress() {
    const query = JSON.stringify(isSearching() ? forSearch() : forThreads());
    /** @type {{ top: number, pages: number } | null} */
    const place = recalled("list");
    if (query !== this.#query) {
      this.#query = query;
      return this.#begin(place ?? { top: 0, pages: 1 });
    }
    if (place) this.#top = place.top;
    else this.#notePlace();
    queueMicrotask(() => (this.#element.scrollTop = this.#top));
    this.#markCurrent();
  }

  /** @param {{ top: number, pages: number }} place */
  #begin({ top, pages }) {
    this.#wanted.abort();
    this.#wanted = new AbortController();
    const { signal } = this.#wanted;
    let first = true;
    this.#top = top;
    this.#pages = new Pages(pages, this.#element, () => this.#loadNow());
    /** @type {import("../../../../../viewer-types").Panel} */
    const panel = {
      signal,
      pages: this.#pages,
      reload: () => this.#loadSoon(),
      show: (content) => {
        if (signal.aborted) return;
        if (first) this.#element.replaceChildren();
        redraw(this.#element, ...content);
        if (first) this.#element.scrollTop = top;
        first = false;
        this.#markCurrent();
      },
    };
    this.#list = isSearching() ? new Hits(panel) : new ThreadList(panel);
    this.#loading = Promise.resolve();
    this.#loadNow();
  }

  #markCurrent() {
    for (const row of this.#pages.rows()) row.ariaCurrent = this.#list?.isCurrent(row.hash) ? "page" : null;
  }

  #loadNow() {
    const [list, { signal }] = [this.#list, this.#wanted];
    clearTimeout(this.#timer);
    this.#timer = 0;
    return (this.#loading = this.#loading
      .then(() => list?.load())
      .catch((error) => signal.aborted || redraw(this.#element, failure(error))));
  }

  /** However often it is asked to, it pauses between loads. A hidden tab asks for nothing. */
  #loadSoon() {
    this.#timer ||= setTimeout(async () => {
      await this.#loading;
      this.#timer = 0;
      if (document.hidden) this.#loadSoon();
      else this.#loadNow();
    }, this.#list?.pause);
  }

  /** Takes the focus from a field to the first row, as the server has that now. @param {HTMLElement} field */
  enterFrom(field) {
    // The list has the focus meanwhile, so that the next keys are not typed.
    this.#element.focus();
    this.#entering = this.#loadNow().then(
      () => document.activeElement === this.#element && (this.#pages.rows()[0] ?? field).focus(),
    );
  }

  /** Opens the row so far below the current one. @param {number} step */
  async openRow(step) {
    await this.#entering;
    const rows = this.#pages.rows();
    const focused = rows.findIndex((row) => row === document.activeElement);
    const index = (focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent)) + step;
    const next = index === rows.length && this.#pages.hasMore ? await this.#pages.more() : rows[index];
    next?.focus();
    next?.click();
  }

  /** @param {import("../../../../../viewer-types").Frame} frame */
  receive(frame) {
    if (frame.type === "threads_changed" || frame.type === "thread_removed") this.#loadSoon();
    else if (frame.type === "thread_update") this.#list?.changed(frame.thread);
  }
}
