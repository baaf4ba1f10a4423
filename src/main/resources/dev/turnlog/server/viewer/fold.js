import { el } from "./dom.js";

/** A line that builds its content only when it is opened. Whether it is open is kept with the thread, under a name. */
export class Fold {
  summary = el("summary", {});
  body = el("div", {});
  element = el("details", { className: "fold" }, this.summary, this.body);
  #name = "";

  /** @param {Set<string>} open the names of the open folds @param {() => void} build */
  constructor(open, build) {
    this.names = open;
    this.build = build;
    this.element.ontoggle = () => this.refresh(this.#name);
  }

  /** Brings the content up to date, if it is shown. @param {string} name */
  refresh(name) {
    if (name !== this.#name) this.element.open ||= this.names.has(name);
    this.names.delete(this.#name);
    this.#name = name;
    if (!this.element.open) return;
    this.names.add(name);
    this.build();
  }

  open() {
    this.element.open = true;
    this.refresh(this.#name);
  }
}
