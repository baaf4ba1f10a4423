/**
 * The address holds all that a reload or a link must bring back. The filters and the query are its search part, so a
 * link to another page, which is only a fragment, keeps them.
 */

/** @type {(() => void)[]} */
const listeners = [];
const announce = () => listeners.forEach((listener) => listener());

/** @param {() => void} listener */
export const onAddress = (listener) => listeners.push(listener);

/** @param {string} step */
function decode(step) {
  try {
    return decodeURIComponent(step);
  } catch {
    return step;
  }
}

/** Reads a fragment such as `#/thread/ID/native/KEY?part=3`. */
export function route() {
  const [path = "", query] = location.hash.split("?");
  const [, page = "", ...steps] = path.split("/").map(decode);
  return { page, steps, detail: new URLSearchParams(query) };
}

export const chosen = () => new URLSearchParams(location.search);

/** A link to a page with some filters changed. An empty value clears one. @param {Record<string, string>} changes */
export function withFilters(changes, fragment = location.hash) {
  const query = chosen();
  for (const [name, value] of Object.entries(changes))
    if (value) query.set(name, value);
    else query.delete(name);
  return `${location.pathname}${query.size ? `?${query}` : ""}${fragment}`;
}

/** Changes the filters without a step for Back to undo. @param {Record<string, string>} changes */
export function choose(changes) {
  history.replaceState(history.state, "", withFilters(changes));
  announce();
}

/** @param {string} threadId @param {string} [view] @param {string} [key] @param {Record<string, string>} [detail] */
export const linkTo = (threadId, view = "canonical", key, detail) =>
  `#/thread/${encodeURIComponent(threadId)}/${view}${key ? `/${encodeURIComponent(key)}` : ""}${detail ? `?${new URLSearchParams(detail)}` : ""}`;

/** The id of this entry in the tab's history. Back and a reload come to the same one. @returns {string} */
export function visit() {
  if (!history.state) history.replaceState(`visit ${Math.random()}`, "");
  return history.state;
}

/** @param {string} name */
const memoryKey = (name) => `${visit()} ${location.search} ${name}`;

/** Keeps something for when Back or a reload comes to this entry with these filters. @param {string} name @param {unknown} value */
export const remember = (name, value) => sessionStorage.setItem(memoryKey(name), JSON.stringify(value));

/** @param {string} name */
export const recalled = (name) => JSON.parse(sessionStorage.getItem(memoryKey(name)) ?? "null");

addEventListener("popstate", announce);
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || link.origin !== location.origin || link.target || event.ctrlKey || event.metaKey || event.shiftKey)
    return;
  event.preventDefault();
  if (link.href === location.href) history.replaceState(null, "");
  else history.pushState(link.hash === location.hash ? history.state : null, "", link.href);
  announce();
});
