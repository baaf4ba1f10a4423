/** @typedef {import("../../../../../viewer-types").Goal} Goal */

/** Brings something that is drawn onto the screen and into the keyboard's focus, and says where the reader is. */
export class Landing {
  /** The last goal that was reached, and its element. @type {{ goal: Goal, element: HTMLElement } | undefined} */
  #last;
  /** The hit whose words are marked. @type {Goal | undefined} */
  hit;
  /** How many hits are being opened, which may wait for a whole output. */
  #revealing = 0;

  /** @param {import("./place.js").Place} place @param {import("./timeline.js").Timeline} timeline */
  constructor(place, timeline) {
    this.place = place;
    this.timeline = timeline;
  }

  atEnd() {
    this.#last = undefined;
    this.place.follow();
    this.#focusList();
  }

  /** A reader who is typing a query keeps the focus. */
  #focusList() {
    if (!(document.activeElement instanceof HTMLInputElement)) this.place.scroller.focus({ preventScroll: true });
  }

  /** @param {Goal} goal @param {HTMLElement} entry */
  async at(goal, entry) {
    if (goal.spot) return this.#returnTo(goal.spot, entry);
    const arrival = (this.#last = { goal, element: entry });
    this.timeline.element.querySelector(".linked")?.classList.remove("linked");
    entry.classList.add("linked");
    this.place.hold(entry, goal.end ? this.place.scroller.clientHeight / 2 : 0);
    entry.focus({ preventScroll: true });
    const inner = await this.#reveal(goal, entry.dataset.key ?? "");
    if (!inner || arrival !== this.#last) return;
    arrival.element = inner;
    inner.scrollIntoView({ block: "center" });
    inner.focus({ preventScroll: true });
    // What is inside a box that scrolls is no anchor, since it moves with that box.
    const part = inner.closest("[data-part]");
    this.place.hold(part instanceof HTMLElement ? part : entry);
  }

  /** @param {Goal} goal @param {string} key */
  async #reveal(goal, key) {
    this.#revealing++;
    try {
      return await this.timeline.bubbles.now.get(key)?.reveal(goal);
    } finally {
      this.#revealing--;
    }
  }

  /** A mark goes when its message is drawn again. This brings it back, and leaves the reader where they are. */
  markAgain() {
    // A goal that is about to be reached makes its own mark.
    queueMicrotask(() => {
      if (this.hit && !this.#revealing && !this.timeline.entry(`/${this.hit.message}`)?.querySelector("mark"))
        this.#reveal(this.hit, `/${this.hit.message}`);
    });
  }

  /** @param {import("../../../../../viewer-types").Spot} spot @param {HTMLElement} message for when the spot is not in this view */
  #returnTo({ key, part, offset }, message) {
    const entry = this.timeline.entry(key);
    const same = part ? entry?.querySelector(`[data-part="${CSS.escape(part)}"]`) : entry;
    if (same instanceof HTMLElement) this.place.hold(same, offset);
    else this.place.hold(entry ?? message, 0);
    this.#focusList();
  }

  /** The last goal that was reached, if the reader is still there. */
  lastOnScreen() {
    const element = this.#last?.element;
    const shown =
      element?.isConnected &&
      this.place.isBelowTop(element) &&
      this.place.offsetOf(element) < this.place.scroller.clientHeight;
    return shown ? this.#last?.goal : undefined;
  }

  /** The key of the first message on the screen, else of the last one. */
  messageOnScreen() {
    const first = this.place.fromTop().find((entry) => entry.matches(".message"));
    return (first ?? [...this.timeline.element.querySelectorAll(".message")].at(-1))
      ?.getAttribute("data-key")
      ?.slice(1);
  }

  /** The goal that leads back to what is on the screen. @returns {Goal} */
  here() {
    const { following, anchor } = this.place;
    // The turns' lines come later than the messages, so they cannot be returned to.
    const held = anchor?.matches("section")
      ? this.place.fromTop().find((entry) => entry.matches("article"))
      : anchor?.closest("[data-part], [data-key]");
    const key = held?.closest("[data-key]")?.getAttribute("data-key");
    if (following || !(held instanceof HTMLElement) || !key) return {};
    return {
      message: this.messageOnScreen(),
      spot: { key, part: held.dataset.part, offset: this.place.offsetOf(held) },
    };
  }
}
