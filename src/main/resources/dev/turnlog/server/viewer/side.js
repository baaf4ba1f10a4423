import { onAddress } from "./address.js";
import { arrange, failure, find, state } from "./dom.js";
import { Hits } from "./hits.js";
import { pause } from "./outage.js";
import { forSearch, forThreads, isSearching } from "./query.js";
import { ThreadList } from "./threads.js";

/** The side panel: the threads with their live status or, while there is a query, its hits. */
export class SidePanel {
  #element = find("#list", HTMLElement);
  #query = "";
  #wanted = new AbortController();
  /** @type {ThreadList | Hits | undefined} */
  #list;
  #loading = false;
  #stale = false;

  constructor() {
    this.#element.replaceChildren(state("Loading…"));
    onAddress(() => this.#followAddress());
    this.#followAddress();
  }

  #followAddress() {
    const parameters = isSearching() ? forSearch() : forThreads();
    if (JSON.stringify(parameters) === this.#query) return this.#list?.markCurrent();
    this.#query = JSON.stringify(parameters);
    this.#wanted.abort();
    this.#wanted = new AbortController();
    const { signal } = this.#wanted;
    let first = true;
    /** @type {import("../../../../../viewer-types").Panel} */
    const panel = {
      signal,
      reload: () => this.#reload(),
      show: (elements) => {
        if (signal.aborted) return;
        arrange(this.#element, elements);
        if (first) this.#element.scrollTop = 0;
        first = false;
      },
    };
    this.#list = isSearching() ? new Hits(parameters, panel) : new ThreadList(parameters, panel);
    this.#loading = false;
    this.#reload();
  }

  /** Loads the list again, at most once a second however often it is asked to. */
  async #reload() {
    this.#stale = true;
    if (this.#loading) return;
    this.#loading = true;
    const { signal } = this.#wanted;
    while (this.#stale) {
      this.#stale = false;
      await this.#list?.load().catch((error) => signal.aborted || this.#element.replaceChildren(failure(error)));
      await pause(1000);
      if (signal.aborted) return;
    }
    this.#loading = false;
  }

  /** @param {import("../../../../../viewer-types").Frame} frame */
  receive(frame) {
    if (frame.type === "threads_changed" || frame.type === "thread_removed") this.#reload();
    else if (frame.type === "thread_update" && this.#list instanceof ThreadList) this.#list.changed(frame.thread);
  }
}
