import { choose } from "./address.js";
import { find } from "./dom.js";

const search = find("#search", HTMLInputElement);

/** Opens the row below or above the current one. @param {number} step */
function openRow(step) {
  const rows = [...document.querySelectorAll("#list a.row")];
  const focused = rows.findIndex((row) => row === document.activeElement);
  const next = rows[(focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent)) + step];
  if (!(next instanceof HTMLAnchorElement)) return;
  next.focus();
  next.click();
}

function focusSearch() {
  // On a phone the field is on the page of the list.
  if (!search.checkVisibility()) location.hash = "#/threads";
  search.focus();
  search.select();
}

/** @param {() => import("./conversation.js").Conversation | undefined} open */
export function listenToKeys(open) {
  /** @type {Record<string, () => unknown>} */
  const actions = {
    "/": focusSearch,
    j: () => openRow(1),
    k: () => openRow(-1),
    n: () => open()?.jumps.stepTurn(1),
    p: () => open()?.jumps.stepTurn(-1),
    f: () => open()?.jumps.nextFailure(),
    o: () => open()?.toggleOutline(),
  };
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open], #login:not([hidden])"))
      return;
    if (key === "Escape" && (target === search || find("#list", HTMLElement).contains(document.activeElement))) {
      search.value = "";
      choose({ q: "" });
    }
    if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
      if (key === "Escape") target.blur();
      if (target === search && (key === "Enter" || key === "ArrowDown"))
        find("#list", HTMLElement).querySelector("a")?.focus();
      if (target === search && key === "Enter") event.preventDefault();
    } else if (Object.hasOwn(actions, key)) {
      event.preventDefault();
      actions[key]?.();
    }
  });
}
