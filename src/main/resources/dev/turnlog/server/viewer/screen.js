import { recalled, remember } from "./address.js";
import { ask, repeat } from "./api.js";
import { aside, backLink, el, failure } from "./dom.js";
import { activeFilters } from "./filters.js";
import { progressOf } from "./progress.js";
import { OF_SEARCH } from "./query.js";
import { redraw } from "./redraw.js";

/** A page of figures. Its parts refresh themselves, and it says what narrows them and whether they are whole. */
export class Screen {
  #scroller = el("div", { className: "page", tabIndex: 0, role: "region" });
  #top = Number(recalled("top"));
  /** The parts that have yet to be drawn. Back comes to its place once all have their height. @type {Set<Element>} */
  #awaited = new Set();
  #chips;

  /** @param {HTMLElement} main @param {string} title @param {AbortSignal} wanted @param {string[]} [ignored] the filters that do not narrow it */
  constructor(main, title, wanted, ignored = []) {
    this.wanted = wanted;
    this.#chips = activeFilters([...OF_SEARCH, ...ignored]);
    this.line = el("div", { className: "line" }, backLink(), el("h1", {}, title));
    this.header = el("header", { className: "top" }, this.line, el("div", { className: "chips" }, ...this.#chips));
    this.#scroller.ariaLabel = title;
    this.#scroller.onscroll = () => remember("top", this.#scroller.scrollTop);
    const progress = this.part("progress", 2000, async () => progressOf(await ask("progress", {}, wanted)));
    progress.element.replaceChildren();
    this.add(progress.element);
    main.replaceChildren(this.header, this.#scroller);
  }

  /** @param {...Node} content */
  add(...content) {
    this.#scroller.append(...content);
  }

  /** Says that there is nothing, and whether filters may be why. @param {string} sentence without its full stop */
  none(sentence) {
    return aside(`${sentence}${this.#chips.length ? " that matches the filters" : ""}.`);
  }

  /** @param {string} id @param {number} millis @param {() => Promise<import("../../../../../viewer-types").Content>} load */
  part(id, millis, load) {
    const element = el("section", { id }, aside("Loading…"));
    this.#awaited.add(element);
    /** @param {import("../../../../../viewer-types").Content} content */
    const draw = (content) => {
      redraw(element, ...content);
      if (this.#awaited.delete(element) && !this.#awaited.size) this.#scroller.scrollTop ||= this.#top;
    };
    const refresh = () => load().then(draw, (error) => this.wanted.aborted || draw([failure(error)]));
    // Its caller may need the element in order to load.
    queueMicrotask(() => repeat(this.wanted, millis, refresh));
    return { element, refresh };
  }
}
