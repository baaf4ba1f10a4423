import { choose } from "./address.js";
import { find } from "./dom.js";
import { takeTyping } from "./filters.js";

const search = find("#search", HTMLInputElement);

function focusSearch() {
  // On a phone the field is on the page of the list.
  if (!search.checkVisibility()) location.hash = "#/threads";
  search.focus();
  search.select();
}

/** @param {import("./side.js").SidePanel} side @param {() => import("./conversation.js").Conversation | undefined} open */
export function listenToKeys(side, open) {
  /** @type {Record<string, () => unknown>} */
  const actions = {
    "/": focusSearch,
    j: () => side.openRow(1),
    k: () => side.openRow(-1),
    n: () => open()?.jumps.stepTurn(1),
    p: () => open()?.jumps.stepTurn(-1),
    f: () => open()?.jumps.nextFailure(),
    m: () => open()?.nextMatch(),
    o: () => open()?.toggleOutline(),
  };
  addEventListener("keydown", (event) => {
    const { target, key } = event;
    // An input method uses these keys itself. Safari says so only by the code.
    if (event.isComposing || event.keyCode === 229) return;
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open], #login:not([hidden])"))
      return;
    if (key === "Escape" && (target === search || find("#list", HTMLElement).contains(document.activeElement))) {
      search.value = "";
      choose({ q: "" });
    }
    if (target instanceof HTMLInputElement || target instanceof HTMLSelectElement) {
      if (key === "Escape") target.blur();
      if (target === search && (key === "Enter" || key === "ArrowDown")) {
        event.preventDefault();
        takeTyping();
        side.enterFrom(search);
      }
    } else if (key === "Enter" && target === find("#list", HTMLElement)) {
      side.openRow(0);
    } else if (Object.hasOwn(actions, key)) {
      event.preventDefault();
      actions[key]?.();
    }
  });
}
