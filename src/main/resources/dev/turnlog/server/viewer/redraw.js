import { el } from "./dom.js";
import { isInUse, onLetGo } from "./hands.js";

/** Changes what is drawn in place. A node that stays keeps its focus, its scroll, a selection, and a click that has begun. */

/** The lists that are not in their true order yet. @type {Map<Element, Node[]>} */
const postponed = new Map();
onLetGo(() => [...postponed].forEach(([parent, children]) => arrange(parent, children)));

/**
 * Gives a parent these children, moving only those that are out of place. A row that is in use stays, with all above
 * it. Any of those that should have gone is dimmed meanwhile.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function arrange(parent, children) {
  const focused = document.activeElement;
  const present = [...parent.childNodes];
  const held = present.slice(0, present.findLastIndex(isInUse) + 1);
  const wanted = new Set(children);
  for (const child of held) if (child instanceof Element) child.toggleAttribute("data-gone", !wanted.has(child));
  if (held.length) postponed.set(parent, children);
  else postponed.delete(parent);
  const order = new Set([...held, ...children]);
  for (const child of present) if (!order.has(child)) child.remove();
  let next = parent.firstChild;
  for (const child of order) {
    if (child === next) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/**
 * Makes a parent's content look like this. The new nodes are only patterns for those that it has already.
 * @param {Element} parent
 * @param {...(Node | string | null | undefined | false)} content
 */
export function redraw(parent, ...content) {
  copyChildren(el("div", {}, ...content), parent);
}

/** @param {Node} node */
const keyOf = (node) =>
  node instanceof HTMLElement
    ? `${node.nodeName} ${node.dataset.key ?? node.getAttribute("href") ?? node.className}`
    : node.nodeName;

/** @param {Node} pattern @param {Element} parent */
export function copyChildren(pattern, parent) {
  const spare = Map.groupBy([...parent.childNodes].reverse(), keyOf);
  arrange(
    parent,
    [...pattern.childNodes].map((node) => copy(node, spare.get(keyOf(node))?.pop())),
  );
}

/** @param {Node} pattern @param {Node | undefined} old */
function copy(pattern, old) {
  // A button's handler may be new though it looks the same.
  if (
    !old ||
    (old.isEqualNode(pattern) && !(old instanceof Element && (old.matches("button") || old.querySelector("button"))))
  )
    return old ?? pattern;
  if (old instanceof Text && pattern instanceof Text) {
    let same = 0;
    while (same < old.length && old.data[same] === pattern.data[same]) same++;
    old.replaceData(same, old.length, pattern.data.slice(same));
  } else if (old instanceof HTMLElement && pattern instanceof HTMLElement) {
    // The reader decides what is open, and the page's policy lets a style be set only as a property.
    for (const name of new Set([...old.getAttributeNames(), ...pattern.getAttributeNames()])) {
      const value = pattern.getAttribute(name);
      if (name === "style") old.style.cssText = pattern.style.cssText;
      else if (value !== null) old.setAttribute(name, value);
      else if (name !== "open") old.removeAttribute(name);
    }
    old.onclick = pattern.onclick;
    copyChildren(pattern, old);
  }
  return old;
}

/**
 * Keeps one thing for each key from one drawing to the next.
 * @template T
 */
export class Kept {
  /** @type {Map<string, T>} */
  #before = new Map();
  /** @type {Map<string, T>} */
  now = new Map();

  /** Starts a drawing. What the last one did not take is dropped. */
  begin() {
    this.#before = this.now;
    this.now = new Map();
  }

  /** @param {string} key @param {() => T} make */
  take(key, make) {
    const kept = this.#before.get(key) ?? make();
    this.#before.delete(key);
    this.now.set(key, kept);
    return kept;
  }
}
