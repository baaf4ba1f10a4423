/** What the reader is about to click or copy. It must stay where it is while the page around it changes. */

const ROWS = "a.row, tbody tr";
const SCROLLERS = "#list, .page, .outline";
/** A tap's click comes after the finger has left. */
const LINGER = 300;

/** @type {Element | null} */
let pointed = null;
/** What stands above that row and keeps its height. An animation does that with no change to the element. @type {Map<Element, Animation>} */
const pins = new Map();
/** @type {(() => void)[]} */
const listeners = [];
let lingering = 0;

/** @param {() => void} listener runs when a row may have ceased to be in use */
export const onLetGo = (listener) => listeners.push(listener);

/** @param {Node} node */
export const isInUse = (node) =>
  node instanceof Element &&
  node.matches(ROWS) &&
  (node === pointed || (!getSelection()?.isCollapsed && Boolean(getSelection()?.containsNode(node, true))));

/** What is on the screen above the pointer's row, within the box that scrolls. */
function above() {
  const found = [];
  for (let inner = pointed; inner?.parentElement?.closest(SCROLLERS); inner = inner.parentElement)
    for (let other = inner.previousElementSibling; other; other = other.previousElementSibling) {
      const { bottom } = other.getBoundingClientRect();
      if (bottom < 0) break;
      if (bottom <= inner.getBoundingClientRect().top + 1) found.push(other);
    }
  return found;
}

function letGo() {
  const wanted = new Set(above());
  for (const [element, pin] of pins) if (!wanted.has(element) && pins.delete(element)) pin.cancel();
  listeners.forEach((listener) => listener());
}

/** @param {Element | null} row */
function pointAt(row) {
  pointed = row;
  for (const element of above().filter((other) => !pins.has(other))) {
    const height = `${element.getBoundingClientRect().height}px`;
    pins.set(element, element.animate({ height: [height, height], overflow: ["clip", "clip"] }, { fill: "forwards" }));
  }
  clearTimeout(lingering);
  lingering = setTimeout(letGo, LINGER);
}

addEventListener("pointerover", ({ target }) => pointAt(target instanceof Element ? target.closest(ROWS) : null));
document.documentElement.addEventListener("pointerleave", () => pointAt(null));
document.addEventListener("selectionchange", () => pointAt(pointed));
