/**
 * Makes an element. Strings become text nodes, so no user's text is ever parsed as markup.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string | null | undefined | false)} children
 */
export function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

/**
 * Gives a parent these children, moving only those that are out of place. The rest keep their scroll, and all their focus.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const focused = document.activeElement;
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/**
 * Gives a parent new content, unless it has just that. The focus goes to the new copy of the link that had it.
 * @param {Element} parent
 * @param {...(Node | string | null | undefined | false)} content
 */
export function redraw(parent, ...content) {
  const fresh = el("div", {}, ...content);
  if (fresh.innerHTML === parent.innerHTML) return;
  const focused = parent.contains(document.activeElement) && document.activeElement?.getAttribute("href");
  parent.replaceChildren(...fresh.childNodes);
  [...parent.querySelectorAll("a")]
    .find((link) => link.getAttribute("href") === focused)
    ?.focus({ preventScroll: true });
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

/** @param {string} text */
export const state = (text) => el("p", { className: "state", role: "status" }, text);

/** @param {unknown} error */
export const failure = (error) =>
  el("p", { className: "warning error", role: "alert" }, error instanceof Error ? error.message : String(error));

/** @param {string} status */
export const badge = (status) => el("span", { className: `status ${status}` }, status.replace("_", " "));

/** @param {string} label @param {() => unknown} onclick */
export const button = (label, onclick) => el("button", { type: "button", onclick }, label);

/** A line of small print. @param {...(Node | string | null | undefined | false)} items */
export const facts = (...items) =>
  el(
    "div",
    { className: "facts" },
    ...items.map((item) => (item && typeof item === "string" ? el("span", {}, item) : item)),
  );

/**
 * Links of which one is the current.
 * @param {[label: string, href: string, current: boolean][]} choices
 */
export const switcher = (choices) =>
  el(
    "div",
    { className: "switch" },
    ...choices.map(([label, href, current]) => el("a", { href, ariaCurrent: current ? "true" : null }, label)),
  );

/** On a phone, the list of threads is a page of its own. */
export const backLink = () => el("a", { className: "back", href: "#/threads" }, "← Threads");
