import { linkTo } from "./address.js";
import { badge, el, facts } from "./dom.js";
import { Fold } from "./fold.js";
import { Parts } from "./parts.js";
import { arrange, redraw } from "./redraw.js";
import { Words } from "./texts.js";
import { messageKey } from "./transcript.js";
import { compact, nameOf, tokensOf, when } from "./words.js";

/** @typedef {import("../../../../../viewer-types").Message} Message */

const SOURCES = {
  native: "From the agent's own file",
  snapshot: "As cc-web saved it",
  live: "From the rollout, until cc-web saves it",
};
const UNREADABLE = "Its text cannot be shown: some messages between agents are stored only encrypted.";

/** What started a turn in which nobody typed. @param {string} kind @param {string} request */
export function promptBubble(kind, request) {
  const words = new Words();
  words.show(request);
  return el("div", { className: "bubble" }, facts(el("b", {}, kind)), words.element);
}

/** One message or note. Its element lasts as long as its key, and only the parts that changed are drawn again. */
export class Bubble {
  element = el("article", { className: "entry", tabIndex: -1 });
  #header = el("header", {});
  #body = el("div", {});
  /** What it was last drawn from. @type {unknown[]} */
  #drawn = [];
  /** @type {Fold | undefined} */
  #fold;
  /** @type {import("../../../../../viewer-types").Part[]} */
  #noteParts = [];

  /** @param {string} key @param {import("../../../../../viewer-types").Reading} reading */
  constructor(key, reading) {
    this.key = this.element.dataset.key = key;
    this.reading = reading;
    this.parts = new Parts(reading);
  }

  /** @param {import("../../../../../viewer-types").Entry} entry */
  update(entry) {
    const { outline } = this.reading;
    const now = [entry, outline.subAgents.length, entry.kind === "note" && outline.turn(entry.turnId)?.prompt];
    if (now.every((item, index) => item === this.#drawn[index])) return;
    this.#drawn = now;
    this.element.dataset.turn = entry.turnId ?? "";
    if (entry.kind === "note") this.#drawNote(entry);
    else this.#drawMessage(entry);
  }

  /** @param {import("../../../../../viewer-types").Goal} goal */
  reveal(goal) {
    return this.parts.reveal(goal);
  }

  /** @param {import("../../../../../viewer-types").Note} note */
  #drawNote(note) {
    const { opens, request } = note;
    this.#noteParts = note.parts;
    const fold = (this.#fold ??= new Fold(this.reading.open, () =>
      arrange(fold.body, this.parts.update(this.#noteParts, this.key)),
    ));
    redraw(
      fold.summary,
      el("b", {}, opens ? "as the agent stored it" : note.type.replace("_", " ")),
      !opens && el("span", { className: "hint" }, note.text.slice(0, 300)),
    );
    fold.refresh(this.key);
    this.element.classList.add(...(opens ? ["opening", "user"] : ["note"]));
    if (!opens) return arrange(this.element, [fold.element]);
    const missing = opens === "goal" ? (this.reading.outline.turn(note.turnId)?.prompt ?? "") : UNREADABLE;
    const bubble = promptBubble(opens, request || missing);
    bubble.append(fold.element);
    this.element.replaceChildren(bubble);
  }

  /** @param {Message} message */
  #drawMessage(message) {
    const tokens = message.usage ? tokensOf(message.usage) : 0;
    const href = linkTo(message.threadId, this.reading.view, messageKey(message));
    this.element.classList.add("message");
    this.element.classList.toggle("user", message.role === "user");
    this.element.classList.toggle("reply", message.origin !== null);
    redraw(
      this.#header,
      facts(
        el("b", {}, message.role),
        message.origin && this.#sender(message.origin),
        el("span", { className: `source ${message.source}`, title: SOURCES[message.source] }, message.source),
        message.status && message.status !== "completed" && badge(message.status),
        tokens > 0 && `${compact(tokens)} tokens`,
        el("a", { className: "link", href, title: "Link to this message" }, when(message.timestamp) || "link"),
      ),
      message.origin && !message.text.trim() && el("p", { className: "facts" }, UNREADABLE),
    );
    this.#body.className = "bubble";
    arrange(this.element, [this.#body]);
    arrange(this.#body, [this.#header, ...this.parts.update(message.parts, this.key, message.role === "assistant")]);
  }

  /** @param {Record<string, unknown>} origin */
  #sender(origin) {
    const agent = this.reading.outline.subAgent(origin.threadId, origin.agentPath);
    const given = [origin.agentPath, origin.sourceTitle, origin.sourceSessionId].find(
      (value) => typeof value === "string",
    );
    const label = `reply from ${agent ? nameOf(agent) : (given ?? "another conversation")}`;
    const threadId = agent?.threadId ?? origin.threadId;
    return typeof threadId === "string" ? el("a", { className: "origin", href: linkTo(threadId) }, label) : label;
  }
}
