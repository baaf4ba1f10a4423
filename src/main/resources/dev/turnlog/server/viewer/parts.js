import { Call, idOf } from "./call.js";
import { picture } from "./picture.js";
import { FoldedText, TextView } from "./texts.js";

/** @typedef {import("../../../../../viewer-types").Part} Part */
/** @typedef {Call | TextView | FoldedText | { element: HTMLElement }} View */

/** A part's key says what it is and not where, since a snapshot has its parts in another order. @param {Part[]} parts */
function keysOf(parts) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return parts.map((part) => {
    const kind =
      part.type === "tool"
        ? `call ${idOf(part)}`
        : part.type === "image"
          ? `image ${part.sha256 ?? part.path}`
          : part.type;
    seen.set(kind, (seen.get(kind) ?? 0) + 1);
    return `${kind} ${seen.get(kind)}`;
  });
}

/** The parts of a message, or those inside a call. Each keeps its element for as long as it is there. */
export class Parts {
  /** @type {Map<string, View>} */
  #views = new Map();

  /** @param {import("../../../../../viewer-types").Reading} reading */
  constructor(reading) {
    this.reading = reading;
  }

  /** @param {Part[]} parts @param {string} entryKey @param {boolean} [prose] @returns {HTMLElement[]} */
  update(parts, entryKey, prose = false) {
    const keys = keysOf(parts);

    const before = this.#views;

    this.#views = new Map();
    return parts.map((part, index) => {
      const key = keys[index] ?? "";
      const view = this.#draw(part, before.get(key), `${entryKey} ${key}`, entryKey, prose);
      view.element.dataset.part = key;
      this.#views.set(key, view);
      return view.element;
    });
  }

  /** @param {Part} part @param {View | undefined} old @param {string} name @param {string} entryKey @param {boolean} prose @returns {View} */
  #draw(part, old, name, entryKey, prose) {
    const { reading } = this;
    if (part.type === "image") return old ?? { element: picture(part, reading.threadId) };
    if (part.type === "tool") {
      const call = old instanceof Call ? old : new Call(reading, new Parts(reading));
      call.update(part, name, entryKey);
      return call;
    }
    if (part.type === "reasoning") {
      const thought = old instanceof FoldedText ? old : new FoldedText(reading.open);
      thought.update("reasoning", part, name);
      return thought;
    }
    const text = old instanceof TextView ? old : new TextView(reading.open);
    text.update(part, name, prose);
    return text;
  }

  /** The call with this id, or the script that made it. @param {string} callId */
  holderOf(callId) {
    const calls = [...this.#views.values()].filter((view) => view instanceof Call);
    return (
      calls.find(({ call }) => call && idOf(call) === callId) ??
      calls.find(({ call }) => call?.children?.some((child) => child.callId === callId))
    );
  }

  /** Opens the part that a goal names by its address or its call's id. @param {import("../../../../../viewer-types").Goal} goal @returns {Promise<HTMLElement | undefined>} */
  async reveal(goal) {
    const [index, inner] = goal.part?.split(".") ?? [];
    const view = goal.call ? this.holderOf(goal.call) : [...this.#views.values()][Number(index)];
    if (view instanceof Call && (goal.call ? view.call && idOf(view.call) !== goal.call : inner)) {
      view.fold.open();
      return view.inner.reveal({ ...goal, part: inner });
    }
    return view instanceof Call || view instanceof TextView ? view.reveal(goal) : undefined;
  }
}
