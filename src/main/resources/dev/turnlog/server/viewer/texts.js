import { button, el } from "./dom.js";
import { Fold } from "./fold.js";
import { firstWord, mark } from "./marks.js";
import { arrange, copyChildren, redraw } from "./redraw.js";
import { count } from "./words.js";

// eslint-disable-next-line no-control-regex
const TERMINAL_CODES = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\([A-Z0-9])/g;

/** Text without the codes that set a terminal's colors, cursor or title. @param {string} text */
const withoutCodes = (text) => text.replace(TERMINAL_CODES, "");

/** @typedef {import("../../../../../viewer-types").TextPart} TextPart */

/** A page cannot lay out megabytes of text smoothly. */
const SHOWN_CHARS = 65536;

/** Text as it was typed, or as the Markdown that the server has rendered. */
export class Words {
  element = el("div", {});
  #all = false;
  /** @type {{ text: string, html?: string }} */
  #shown = { text: "" };

  /** @param {string} text @param {string} [html] */
  show(text, html) {
    if (text === this.#shown.text && html === this.#shown.html) return;
    this.#shown = { text, html };
    this.#draw();
  }

  #draw() {
    const { text, html } = this.#shown;
    this.element.className = html === undefined ? "plain" : "prose";
    // The server renders this with raw HTML escaped and links checked. The page's policy is the second guard.
    if (html !== undefined) copyChildren(el("template", { innerHTML: html }).content, this.element);
    else if (this.#all || text.length <= SHOWN_CHARS) redraw(this.element, withoutCodes(text));
    else
      redraw(
        this.element,
        withoutCodes(text.slice(0, SHOWN_CHARS)),
        button(`Show all ${count(text.length, "character")}`, () => this.#showAll()),
      );
  }

  #showAll() {
    this.#all = true;
    this.#draw();
  }

  /** @param {number} at @param {string} words */
  reveal(at, words) {
    if (at + words.length > SHOWN_CHARS) this.#showAll();
    return (
      mark(this.element, this.#shown.text, at, words) ?? mark(this.element, this.#shown.text, at, firstWord(words))
    );
  }
}

/** Text behind a line. */
export class FoldedText {
  words = new Words();
  /** @type {{ text: string, html?: string }} */
  #given = { text: "" };

  /** @param {Set<string>} open */
  constructor(open) {
    this.fold = new Fold(open, () => this.words.show(this.#given.text, this.#given.html));
    this.element = this.fold.element;
    this.fold.body.append(this.words.element);
  }

  /** @param {string} label @param {{ text: string, html?: string }} given @param {string} name */
  update(label, given, name) {
    this.#given = given;
    const start = withoutCodes(given.text.slice(0, 300));
    redraw(
      this.fold.summary,
      el("b", {}, label),
      el("span", { className: "hint" }, given.html ? start.replaceAll("**", "") : start),
    );
    this.fold.refresh(name);
  }
}

/** A part that is text. Of a prompt that a client has wrapped it shows the request, and folds the whole. */
export class TextView {
  element = el("div", {});
  #words = new Words();
  /** @type {FoldedText | undefined} */
  #wrapper;
  /** Where the shown text begins in the stored one. */
  #start = 0;

  /** @param {Set<string>} open */
  constructor(open) {
    this.open = open;
  }

  /** @param {TextPart} part @param {string} name @param {boolean} prose whether it is Markdown, as an assistant's text is */
  update({ text, html, request }, name, prose) {
    this.#words.show(request ?? text, prose ? html : undefined);
    this.#wrapper = request === undefined ? undefined : (this.#wrapper ?? new FoldedText(this.open));
    this.#wrapper?.update("as the client sent it", { text }, name);
    this.#start = request === undefined ? 0 : text.lastIndexOf(request);
    arrange(this.element, [this.#words.element, ...(this.#wrapper ? [this.#wrapper.element] : [])]);
  }

  /** @param {import("../../../../../viewer-types").Goal} goal */
  async reveal({ at, word = "" }) {
    const found = Number(at) >= this.#start ? this.#words.reveal(Number(at) - this.#start, word) : undefined;
    if (!found) this.#wrapper?.fold.open();
    return found ?? this.#wrapper?.words.reveal(Number(at), word);
  }
}
