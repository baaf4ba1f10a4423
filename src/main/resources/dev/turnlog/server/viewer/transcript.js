/** @typedef {import("../../../../../viewer-types").Entry} Entry */
/** @typedef {import("../../../../../viewer-types").Message} Message */

const SECTIONS = { native: 0, snapshot: 1, live: 2 };

/** A saved message has its live one's key, and so takes its place. @param {Message} message */
export const messageKey = (message) => message.nativeId ?? message.id;

/** @param {Entry} entry */
export const keyOf = (entry) => (entry.kind === "note" ? `#${entry.id}` : `/${messageKey(entry)}`);

/** @param {Message} a @param {Message} b */
const inOrder = (a, b) => SECTIONS[a.source] - SECTIONS[b.source] || a.position - b.position;

/** @param {Message} message */
export const nativePosition = (message) =>
  message.source === "snapshot" ? (message.nativePosition ?? -1) : message.position;

/** The stretch of a thread that is loaded. It has no gap. All is applied by key, so a repeat changes nothing. */
export class Transcript {
  /** @type {Map<string, Entry>} */
  entries = new Map();
  atStart = true;
  atEnd = true;

  /** @param {Entry[]} entries @param {boolean} atStart @param {boolean} atEnd */
  replace(entries, atStart, atEnd) {
    this.entries = new Map(entries.map((entry) => [keyOf(entry), entry]));
    this.atStart = atStart;
    this.atEnd = atEnd;
  }

  /** Adds a stretch that overlaps this one. What is here already is kept current by the pushes. @param {import("../../../../../viewer-types").WindowFrame} frame */
  extend(frame) {
    for (const entry of frame.messages) if (!this.entries.has(keyOf(entry))) this.entries.set(keyOf(entry), entry);
    this.atStart ||= frame.atStart;
    this.atEnd ||= frame.atEnd;
  }

  /** @param {import("../../../../../viewer-types").UpdateFrame} frame */
  update({ messages: brought, removed, removedNotes }) {
    const held = brought.filter((entry) => this.entries.has(keyOf(entry)));
    const replaced = new Set([
      ...removed.map((id) => `message${id}`),
      ...removedNotes.map((id) => `note${id}`),
      ...brought.map((entry) => entry.kind + entry.id),
    ]);
    for (const [key, entry] of this.entries) if (replaced.has(entry.kind + entry.id)) this.entries.delete(key);
    for (const entry of held) this.entries.set(keyOf(entry), entry);
    const messages = this.messages();
    for (const entry of brought) if (this.#isWithin(entry, messages)) this.entries.set(keyOf(entry), entry);
  }

  /** What lies beyond an open end comes with its own page. @param {Entry} entry @param {Message[]} messages */
  #isWithin(entry, messages) {
    /** @param {Message} other */
    const compared = (other) =>
      entry.kind === "message"
        ? inOrder(entry, other)
        : nativePosition(other) < 0
          ? NaN
          : entry.position - nativePosition(other);
    return (
      (this.atStart || messages.some((other) => compared(other) > 0)) &&
      (this.atEnd || messages.some((other) => compared(other) < 0))
    );
  }

  messages() {
    return [...this.entries.values()].filter((entry) => entry.kind === "message").sort(inOrder);
  }

  /** The messages with the notes between them. @returns {Entry[]} */
  inOrder() {
    const notes = [...this.entries.values()]
      .filter((entry) => entry.kind === "note")
      .sort((a, b) => b.position - a.position);
    /** @type {Entry[]} */
    const ordered = [];
    for (const message of this.messages()) {
      while ((notes.at(-1)?.position ?? Infinity) < nativePosition(message)) ordered.push(...notes.splice(-1));
      ordered.push(message);
    }
    return ordered.concat(notes.reverse());
  }
}
