import { get } from "./api.js";
import { drawBlock } from "./blocks.js";
import { aside, button, el, failure } from "./dom.js";
import { firstWord, mark } from "./marks.js";
import { redraw } from "./redraw.js";
import { count } from "./words.js";

/** A call's input or output. A long one comes cut, and the rest is fetched when it is asked for. */
export class Payload {
  #blocks = el("div", {});
  #all = button("", () =>
    this.#showAll().then(() => this.#blocks.querySelector("pre")?.focus({ preventScroll: true })),
  );
  #raw = button("As stored", () => this.#setRaw(this.#raw.ariaPressed !== "true"));
  #problem = el("div", {});
  #cut = aside("cc-web saved only the first 2,000 characters.");
  element = el(
    "div",
    { className: "payload" },
    this.#blocks,
    this.#cut,
    el("div", { className: "tools" }, this.#all),
    this.#raw,
    this.#problem,
  );
  /** @type {import("../../../../../viewer-types").Cut} */
  #given = { text: "", blocks: [] };
  /** @type {import("../../../../../viewer-types").Cut | undefined} */
  #whole;

  constructor() {
    this.#raw.ariaPressed = "false";
  }

  /** @param {import("../../../../../viewer-types").Cut} given */
  update(given) {
    const changed = given.text !== this.#given.text || given.length !== this.#given.length;
    this.#given = given;
    this.element.hidden = !given.text;
    if (!changed) return;
    if (this.#whole !== undefined && given.url) this.#showAll();
    else {
      this.#whole = undefined;
      this.#draw();
    }
  }

  async #showAll() {
    const { url } = this.#given;
    if (!url) return;
    try {
      const [text, { blocks }] = await Promise.all([
        get(url, (response) => response.text()),
        get(`${url}&blocks=true`, (response) => response.json()),
      ]);
      this.#whole = { text, blocks };
      this.#problem.replaceChildren();
      this.#draw();
    } catch (error) {
      this.#problem.replaceChildren(failure(error));
    }
  }

  /** @param {boolean} raw */
  #setRaw(raw) {
    this.#raw.ariaPressed = String(raw);
    this.#draw();
  }

  #draw() {
    const { text, blocks: all } = this.#whole ?? this.#given;
    const cut = this.#whole === undefined && this.#given.url !== undefined;
    const blocks = all.filter((block) => block.text);
    redraw(
      this.#blocks,
      ...(this.#raw.ariaPressed === "true" ? [el("pre", { tabIndex: 0 }, text)] : blocks.map(drawBlock)),
    );
    this.#cut.hidden = !this.#given.cutByCcWeb || this.#whole !== undefined;
    this.#all.hidden = !cut;
    this.#all.textContent = `Show all ${count(this.#given.length ?? 0, "character")}`;
    this.#raw.hidden = blocks.length === 1 && blocks[0]?.text === text;
  }

  /** Marks a hit, in the stored text if the readable form lacks it. @param {number} at @param {string} words */
  async reveal(at, words) {
    if (this.#whole === undefined && at + words.length >= this.#given.text.length) await this.#showAll();
    /** @param {string} wanted */
    const marked = (wanted) => mark(this.#blocks, (this.#whole ?? this.#given).text, at, wanted);
    const found = marked(words) ?? marked(firstWord(words));
    if (!found) this.#setRaw(true);
    return found ?? marked(firstWord(words));
  }
}
