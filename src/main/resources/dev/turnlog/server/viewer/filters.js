import { choose, chosen, onAddress, withFilters } from "./address.js";
import { ask } from "./api.js";
import { el, find } from "./dom.js";
import { isSearching, OF_SEARCH } from "./query.js";
import { redraw } from "./redraw.js";
import { count } from "./words.js";

/** The search field and the filters' form. Both only read and write the address. */

const search = find("#search", HTMLInputElement);
const form = find("#filters form", HTMLFormElement);
const fields = [...form.querySelectorAll("input"), ...form.querySelectorAll("select")];
const names = [...new Set(fields.map((field) => field.name))];
let typing = 0;

/** Puts into the address what the fields say now. */
export function takeTyping() {
  clearTimeout(typing);
  typing = 0;
  const data = new FormData(form);
  choose({ q: search.value, ...Object.fromEntries(names.map((name) => [name, data.getAll(name).join(",")])) });
}

/** A link for each filter that is set, which clears it. @param {string[]} [leftOut] those that do not bear on the page */
export function activeFilters(leftOut = []) {
  const query = chosen();
  const active = names.filter((name) => query.get(name) && !leftOut.includes(name));
  const chips = active.map((name) => {
    const label =
      name === "silent"
        ? query.get(name) === "0"
          ? "not silent"
          : name
        : `${name}: ${query.get(name)?.replaceAll(",", ", ")}`;
    return el("a", { className: "chip", href: withFilters({ [name]: "" }), ariaLabel: `Clear ${label}` }, label);
  });
  const none = withFilters(Object.fromEntries(names.map((name) => [name, ""])));
  return chips.length ? [...chips, el("a", { href: none }, "Clear all")] : [];
}

function readAddress() {
  const query = chosen();
  find("#of-search", HTMLElement).hidden = !isSearching();
  redraw(find("#active", HTMLElement), ...activeFilters(isSearching() ? [] : OF_SEARCH));
  if (typing) return;
  search.value = query.get("q") ?? "";
  for (const field of fields) {
    const value = query.get(field.name) ?? "";
    if (field instanceof HTMLInputElement && field.type === "checkbox")
      field.checked = value.split(",").includes(field.value);
    else if (field.value !== value) field.value = value;
  }
}

async function suggest() {
  const facets = await ask("facets", {});
  for (const list of form.querySelectorAll("datalist"))
    list.replaceChildren(
      ...(facets[list.id] ?? []).map((facet) =>
        el("option", { value: facet.value, label: count(facet.count, "thread") }),
      ),
    );
}

export function startFilters() {
  search.oninput = form.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(takeTyping, 150);
  };
  form.onsubmit = (event) => event.preventDefault();
  const panel = find("#filters", HTMLDetailsElement);
  // Without suggestions the fields still work, so a failure needs no message.
  panel.ontoggle = () => panel.open && suggest().catch(() => {});
  onAddress(readAddress);
  readAddress();
}
