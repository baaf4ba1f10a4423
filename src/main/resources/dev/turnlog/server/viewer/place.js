/** So near an end of the list, in pixels, more messages are fetched. */
const NEAR = 2000;

/** The list has so much empty room at its end. */
const PADDING = 33;

/** What an anchor begins with, by which it is known again. @param {Element} element */
const startOf = (element) => (element.matches(".prose > *") ? (element.textContent ?? "").slice(0, 80) : "");

/**
 * Keeps the reader's place in a list that changes: at its end while they follow it, and else at the element that they
 * see first or have just used. Every element has its true height, so nothing is estimated.
 */
export class Place {
  following = true;
  /** The element to keep still and where it was in the list, then others for when it is gone. @type {Map<HTMLElement, number>} */
  #anchors = new Map();
  /** The last known scroll position. Any other is the reader's doing. */
  #top = 0;

  /** @param {HTMLElement} scroller @param {HTMLElement} list @param {() => boolean} hasEnd @param {() => void} onMove */
  constructor(scroller, list, hasEnd, onMove) {
    this.scroller = scroller;
    this.list = list;
    this.hasEnd = hasEnd;
    const settle = () => {
      this.#settle();
      onMove();
    };
    scroller.addEventListener("scroll", settle);
    // An image that has loaded changes the heights with no call of `keep`.
    const observer = new ResizeObserver(settle);
    observer.observe(list);
    observer.observe(scroller);
    list.addEventListener(
      "click",
      ({ target }) => {
        const used = target instanceof Element && target.closest("summary, button")?.closest("[data-part], [data-key]");
        if (used instanceof HTMLElement) this.hold(used);
      },
      { capture: true },
    );
  }

  get nearStart() {
    return this.scroller.scrollTop < NEAR;
  }

  get nearEnd() {
    return this.below < NEAR;
  }

  get showsEnd() {
    return this.following || this.below < PADDING;
  }

  /** How much of the list is below the screen. */
  get below() {
    return this.scroller.scrollHeight - this.scroller.clientHeight - this.scroller.scrollTop;
  }

  /** How far an element is below the top of the screen. @param {Element} element */
  offsetOf(element) {
    return element.getBoundingClientRect().top - this.scroller.getBoundingClientRect().top;
  }

  /** @param {Element} element */
  isBelowTop(element) {
    return this.offsetOf(element) + element.getBoundingClientRect().height > 1;
  }

  /** The entries from the first that is on the screen. */
  fromTop() {
    const entries = [...this.list.children].filter((entry) => entry instanceof HTMLElement);
    return entries.slice(
      Math.max(
        0,
        entries.findIndex((entry) => this.isBelowTop(entry)),
      ),
    );
  }

  /** What is kept still: a part of an entry, or an entry. */
  get anchor() {
    return [...this.#anchors.keys()].find((element) => element.isConnected);
  }

  /** Makes a change to the list. @param {() => void} change */
  keep(change) {
    this.#settle();
    const before = this.scroller.scrollTop;
    const known = [...this.#anchors].map(([element, top]) => ({
      element,
      top,
      start: startOf(element),
      entry: element.closest(".entry"),
    }));
    change();
    this.#anchors = new Map(known.map((old) => [successorOf(old), old.top]));
    this.#scrollTo(this.following ? this.scroller.scrollHeight : before + this.#drift());
  }

  /** Makes a change to what stands above the list, which would push the list along. @param {() => void} change */
  keepUnder(change) {
    const edge = this.scroller.getBoundingClientRect().top;
    change();
    if (!this.following) this.#scrollTo(this.scroller.scrollTop + this.scroller.getBoundingClientRect().top - edge);
  }

  follow() {
    this.following = true;
    this.#scrollTo(this.scroller.scrollHeight);
  }

  /** Keeps an element where it is now, or moves it to an offset and keeps it there. @param {HTMLElement} element @param {number} [offset] */
  hold(element, offset = this.offsetOf(element)) {
    this.following = false;
    this.#anchors.clear();
    this.#scrollTo(this.scroller.scrollTop + this.offsetOf(element) - offset);
    this.#chooseAnchors(element);
  }

  #settle() {
    const moved = this.scroller.scrollTop - this.#top;
    if (moved > 0) this.following ||= this.below < 30 && this.hasEnd();
    // A list that shrinks pulls the position up too, but leaves it at the end.
    if (moved < 0) this.following &&= this.below < 2;
    this.#scrollTo(this.following ? this.scroller.scrollHeight : this.scroller.scrollTop + this.#drift());
    if (moved || !this.anchor) this.#chooseAnchors();
  }

  /** How far the anchor has moved within the list. */
  #drift() {
    const { anchor } = this;
    return anchor ? this.#inList(anchor) - (this.#anchors.get(anchor) ?? 0) : 0;
  }

  /** @param {HTMLElement} element */
  #inList(element) {
    return this.offsetOf(element) + this.scroller.scrollTop;
  }

  /** @param {number} top */
  #scrollTo(top) {
    // Setting the position would stop a scroll that is under way.
    if (Math.abs(top - this.scroller.scrollTop) > 0.5) this.scroller.scrollTop = top;
    this.#top = this.scroller.scrollTop;
    for (const element of this.#anchors.keys()) this.#anchors.set(element, this.#inList(element));
  }

  /** @param {HTMLElement} [first] */
  #chooseAnchors(first) {
    const entries = this.fromTop().slice(0, 5);
    const parts = [
      ...(entries[0]?.querySelectorAll("[data-part]:not(:has(> .prose)), [data-part] > .prose > *") ?? []),
    ].filter((part) => part.checkVisibility() && this.isBelowTop(part));
    const anchors = [first, ...parts.slice(0, 5), ...entries].filter((element) => element instanceof HTMLElement);
    this.#anchors = new Map(anchors.map((element) => [element, this.#inList(element)]));
  }
}

/**
 * A snapshot has a message's texts in one part, and a script's calls without the script. This finds what an anchor has become.
 * @param {{ element: HTMLElement, start: string, entry: Element | null }} anchor
 */
function successorOf({ element, start, entry }) {
  if (element.isConnected && startOf(element).startsWith(start)) return element;
  const { part } = element.dataset;
  const twin = [...(entry?.querySelectorAll(start ? ".prose > *" : "[data-part]") ?? [])].find((other) =>
    start ? other.textContent?.includes(start) : other.getAttribute("data-part") === part,
  );
  return twin instanceof HTMLElement ? twin : element;
}
