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
 * Gives a parent these children, moving only those that are out of place. The rest keep their focus and scroll.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/** @param {string} text */
export const state = (text) => el("p", { className: "state", role: "status" }, text);

/** @param {string} status */
export const badge = (status) => el("span", { className: `status ${status}` }, status.replace("_", " "));

/** @param {number} number */
export const compact = (number) => number.toLocaleString("en", { notation: "compact" });

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** @param {string | null} timestamp */
export function when(timestamp) {
  const date = new Date(timestamp ?? NaN);
  return Number.isNaN(date.getTime())
    ? ""
    : date.toLocaleString(undefined, { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
}

/** @param {string} threadId @param {string} [view] @param {string} [key] */
export const linkTo = (threadId, view = "canonical", key) =>
  `#/thread/${encodeURIComponent(threadId)}/${view}${key === undefined ? "" : `/${encodeURIComponent(key)}`}`;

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

export const backLink = () => el("a", { className: "back", href: "#/", ariaLabel: "All threads" }, "←");
