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

/** @param {string} text */
export const state = (text) => el("p", { className: "state", role: "status" }, text);

/** @param {string} text */
export const aside = (text) => el("p", { className: "facts" }, text);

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
