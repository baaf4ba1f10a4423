import { arrange, badge, compact, el, linkTo, when } from "./dom.js";
import { fold, renderPart } from "./parts.js";

/** @typedef {import("../../../../../viewer-types").Entry} Entry */
/** @typedef {import("../../../../../viewer-types").Message} Message */

const SOURCES = {
  native: "From Codex's rollout",
  snapshot: "As cc-web saved it",
  live: "From the rollout, until cc-web saves it",
};

/** A saved message has its live one's key, and so takes its place. @param {Entry} entry */
export const keyOf = (entry) => (entry.kind === "note" ? `#${entry.id}` : `/${entry.nativeId ?? entry.id}`);

/** One message or note. Its element lasts as long as its key, and only the parts that changed are drawn again. */
export class Bubble {
  element = el("article", {});
  #body = el("div", { className: "bubble" });
  /** @type {{ json: string, element: HTMLElement }[]} */
  #parts = [];

  /** @param {Entry} entry @param {string} view */
  constructor(entry, view) {
    this.entry = entry;
    this.view = view;
    this.element.dataset.key = keyOf(entry);
    this.update(entry);
  }

  /** @param {Entry} entry */
  update(entry) {
    this.entry = entry;
    if (entry.kind === "note") {
      this.element.className = "entry note";
      const content = () => entry.parts.map((part) => renderPart(part, entry.threadId, false));
      this.element.replaceChildren(fold(entry.type.replace("_", " "), entry.text, content));
      return;
    }
    this.element.classList.add("entry", "message");
    this.element.classList.toggle("user", entry.role === "user");
    this.element.classList.toggle("reply", entry.origin !== null);
    this.#parts = entry.parts.map((part, index) => {
      const json = JSON.stringify(part);
      const old = this.#parts[index];
      if (old?.json === json) return old;
      const element = renderPart(part, entry.threadId, entry.role === "assistant");
      if (old?.element.hasAttribute("open") && element instanceof HTMLDetailsElement) element.open = true;
      return { json, element };
    });
    arrange(this.#body, [this.#header(entry), ...this.#parts.map((part) => part.element)]);
    arrange(this.element, [this.#body]);
  }

  /** @param {Message} message */
  #header(message) {
    const tokens = message.usage ? message.usage.inputTokens + message.usage.outputTokens : 0;
    const href = linkTo(message.threadId, this.view, message.nativeId ?? message.id);
    return el(
      "header",
      { className: "facts" },
      el("b", {}, message.role),
      message.origin && sender(message.origin),
      el("span", { className: `source ${message.source}`, title: SOURCES[message.source] }, message.source),
      message.status && message.status !== "completed" && badge(message.status),
      tokens > 0 && el("span", {}, `${compact(tokens)} tokens`),
      el("a", { className: "link", href, title: "Link to this message" }, when(message.timestamp) || "link"),
    );
  }
}

/** @param {Record<string, unknown>} origin */
function sender(origin) {
  const name = [origin.agentPath, origin.sourceTitle, origin.sourceSessionId].find(
    (value) => typeof value === "string",
  );
  const label = `reply from ${name ?? "another conversation"}`;
  return typeof origin.threadId === "string"
    ? el("a", { className: "origin", href: linkTo(origin.threadId) }, label)
    : el("span", { className: "origin" }, label);
}
