import { linkTo } from "./address.js";
import { badge, el, facts, state } from "./dom.js";
import { arrange, Kept, redraw } from "./redraw.js";
import { compact, count, dollars, duration, endOf, reasonOf, when } from "./words.js";

/** @typedef {import("../../../../../viewer-types").Turn} Turn */

/** @param {Turn} turn */
const failedCalls = (turn) =>
  turn.failedCallCount > 0 && el("span", { className: "failed" }, count(turn.failedCallCount, "failed call"));

/** What stands after a turn's last message. @param {Turn} turn @param {number} number */
export function turnLine(turn, number) {
  const unnamed = turn.fileCount - turn.files.length;
  return [
    facts(
      el("b", {}, `Turn ${number}`),
      badge(turn.status),
      when(turn.startedAt),
      turn.durationMs !== null && duration(turn.durationMs),
      turn.tokens > 0 && `${compact(turn.tokens)} tokens`,
      turn.tokens > 0 && el("span", { title: "Estimated cost" }, dollars(turn.estimatedCostUsd)),
      failedCalls(turn),
    ),
    turn.fileCount > 0 &&
      facts(
        `Changed ${count(turn.fileCount, "file")}:`,
        ...turn.files.map((path) => el("code", { title: path }, endOf(path, 2))),
        unnamed > 0 && `and ${unnamed} more`,
      ),
    turn.error && el("p", { className: "warning error", title: turn.error }, reasonOf(turn.error)),
  ];
}

/** The panel with a link to each turn. It is drawn only while it is open, since a thread may have thousands. */
export class TurnList {
  element = el("aside", { className: "outline", ariaLabel: "Outline", hidden: true });
  /** @type {Kept<{ link: HTMLAnchorElement, drawn: string }>} */
  #links = new Kept();

  /** @param {string} threadId @param {string} view */
  constructor(threadId, view) {
    this.threadId = threadId;
    this.view = view;
  }

  /** @param {Turn[]} turns */
  draw(turns) {
    if (this.element.hidden) return;
    this.#links.begin();
    const links = turns.map((turn, index) => {
      const href = linkTo(this.threadId, this.view, undefined, { turn: turn.turnId });
      const kept = this.#links.take(turn.turnId, () => ({ link: el("a", { className: "row", href }), drawn: "" }));
      const now = JSON.stringify([index, turn.prompt, turn.status, turn.failedCallCount, turn.fileCount]);
      if (kept.drawn !== now)
        redraw(
          kept.link,
          el("b", {}, `${index + 1}. ${turn.prompt ?? "No prompt"}`),
          facts(badge(turn.status), failedCalls(turn), turn.fileCount > 0 && count(turn.fileCount, "file")),
        );
      kept.drawn = now;
      return kept.link;
    });
    arrange(this.element, links.length ? links : [state("No turns are known.")]);
  }

  /** @param {string | undefined} turnId */
  focus(turnId) {
    this.#links.now.get(turnId ?? "")?.link.focus();
  }
}
