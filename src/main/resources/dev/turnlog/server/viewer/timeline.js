import { Bubble, promptBubble } from "./bubble.js";
import { el } from "./dom.js";
import { startOf } from "./outline.js";
import { arrange, Kept, redraw } from "./redraw.js";
import { keyOf, nativePosition } from "./transcript.js";
import { turnLine } from "./turns.js";

/** @typedef {import("../../../../../viewer-types").Turn} Turn */
/** @typedef {import("../../../../../viewer-types").Goal} Goal */

const BEGINS = { native: "", snapshot: "cc-web's snapshot begins here", live: "Not saved by cc-web yet" };

/** A saved answer that has no native twin names no turn, and is of its prompt's. @param {import("../../../../../viewer-types").Message[]} messages */
function turnsOf(messages) {
  /** @type {string | null} */
  let last = null;
  return new Map(
    messages.map((message) => [message, (last = message.turnId ?? (message.role === "user" ? null : last))]),
  );
}

/** Draws the loaded messages and notes, and each turn's line after its last message. */
export class Timeline {
  element = el("div", {});
  /** @type {Kept<Bubble>} */
  bubbles = new Kept();
  /** @type {Kept<HTMLElement>} */
  #lines = new Kept();

  /** @param {import("../../../../../viewer-types").Reading} reading */
  constructor(reading) {
    this.reading = reading;
  }

  /** @param {import("./transcript.js").Transcript} transcript @param {boolean} isRunning as of the messages, which may be behind the turns */
  draw(transcript, isRunning) {
    const { outline } = this.reading;
    const entries = transcript.inOrder();
    const messages = transcript.messages();
    const numbers = new Map(outline.turns.map((turn, index) => [turn, index + 1]));
    const turnIds = turnsOf(messages);
    const lastOfTurn = new Map(messages.map((message) => [turnIds.get(message), message]));
    const firstOwn =
      outline.inheritedBefore > 0 &&
      messages.findLastIndex(
        (message) => nativePosition(message) >= 0 && nativePosition(message) < outline.inheritedBefore,
      ) + 1;
    const lastInherited =
      firstOwn && (transcript.atEnd || firstOwn < messages.length) ? messages[firstOwn - 1] : undefined;
    const asked = new Set(
      entries
        .filter((entry) => (entry.kind === "note" ? entry.opens : entry.role === "user"))
        .map((entry) => entry.turnId),
    );
    const loadedFrom = transcript.atStart ? 0 : Date.parse(messages[0]?.timestamp ?? "");
    const withoutMessage = outline.turns.filter(
      (turn) => turn.status === "failed" && !lastOfTurn.has(turn.turnId) && startOf(turn) >= loadedFrom,
    );
    /** @param {Turn} turn */
    const ending = (turn) =>
      this.#line(
        "end",
        turn,
        turnLine(
          isRunning && turn === outline.turns.at(-1) ? { ...turn, status: "running" } : turn,
          numbers.get(turn) ?? 0,
        ),
      );

    this.bubbles.begin();
    this.#lines.begin();
    /** @type {HTMLElement[]} */
    const elements = [];
    /** @type {import("../../../../../viewer-types").Message | undefined} */
    let previous;
    for (const entry of entries) {
      const bubble = this.bubbles.take(keyOf(entry), () => new Bubble(keyOf(entry), this.reading));
      bubble.update(entry);
      if (entry.kind === "note") {
        elements.push(bubble.element);
        continue;
      }
      const due = withoutMessage.filter((turn) => startOf(turn) < Date.parse(entry.timestamp ?? ""));
      elements.push(...withoutMessage.splice(0, due.length).map(ending));
      const turnId = turnIds.get(entry) ?? null;
      const turn = outline.turn(turnId);
      const opensTurn = previous ? turnIds.get(previous) !== turnId && previous.role !== "user" : transcript.atStart;
      if (turn?.prompt && opensTurn && !asked.has(turn.turnId))
        elements.push(this.#line("start", turn, [promptBubble("task", turn.prompt)]));
      const sourceBefore = previous?.source ?? (transcript.atStart ? "native" : entry.source);
      bubble.element.dataset.turn = turnId ?? "";
      bubble.element.dataset.begins = sourceBefore === entry.source ? "" : BEGINS[entry.source];
      elements.push(bubble.element);
      const ends = lastOfTurn.get(turnId) === entry && (transcript.atEnd || entry !== messages.at(-1));
      if (turn && ends && numbers.has(turn)) elements.push(ending(turn));
      if (entry === lastInherited)
        elements.push(
          this.#lines.take("fork", () =>
            el("section", { className: "entry fork" }, "The fork begins here. All above is inherited."),
          ),
        );
      previous = entry;
    }
    arrange(this.element, elements.concat(transcript.atEnd ? withoutMessage.map(ending) : []));
  }

  /** @param {"start" | "end"} side @param {Turn} turn @param {(HTMLElement | string | false | null)[]} content */
  #line(side, turn, content) {
    const key = `${side} ${turn.turnId}`;
    const line = this.#lines.take(key, () =>
      el("section", { className: side === "end" ? "entry turn" : "entry user", tabIndex: -1 }),
    );
    Object.assign(line.dataset, { key, turn: turn.turnId });
    redraw(line, ...content);
    return line;
  }

  /** @param {string} key */
  entry(key) {
    return this.bubbles.now.get(key)?.element ?? this.#lines.now.get(key);
  }

  /** The line of a goal's call, or of the script that made it. @param {Goal} goal */
  call({ message, call = "" }) {
    const bubble = this.bubbles.now.get(`/${message}`);
    return bubble?.parts.holderOf(call)?.element ?? bubble?.element;
  }

  /** The element of a goal's message or turn, if that is drawn. @param {Goal} goal */
  find({ message, turn, end }) {
    if (message) return this.entry(`/${message}`);
    const own = [...this.element.querySelectorAll(":scope > :not(.note)")]
      .filter((entry) => entry instanceof HTMLElement)
      .filter((entry) => entry.dataset.turn === turn);
    return end ? own.at(-1) : own[0];
  }
}
