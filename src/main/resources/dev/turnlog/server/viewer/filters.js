import { get } from "./api.js";
import { count, el, find } from "./dom.js";

/** The form that narrows the list of threads and the search. */
export class Filters {
  #form = find("#filters form", HTMLFormElement);
  #ofSearch = find("#of-search", HTMLFieldSetElement);

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#form.oninput = onChange;
    this.#form.onsubmit = (event) => event.preventDefault();
    const panel = find("#filters", HTMLDetailsElement);
    // Without suggestions the fields still work, so a failure needs no message.
    panel.ontoggle = () => panel.open && this.#suggest().catch(() => {});
  }

  /** A disabled field is no part of a form's data. @param {boolean} searching */
  offerForSearch(searching) {
    this.#ofSearch.hidden = this.#ofSearch.disabled = !searching;
  }

  /** The filled fields as the API's parameters. A day begins at the browser's midnight. @returns {string[][]} */
  parameters() {
    return [...new FormData(this.#form)]
      .map(([name, value]) => [name, String(value).trim()])
      .filter(([, value]) => value)
      .map(([name = "", value = ""]) => [
        name,
        name === "from" || name === "to" ? new Date(`${value}T00:00`).toJSON() : value,
      ]);
  }

  async #suggest() {
    /** @type {Record<string, { value: string, count: number }[]>} */
    const facets = await (await get("/api/facets")).json();
    for (const list of this.#form.querySelectorAll("datalist"))
      list.replaceChildren(
        ...(facets[list.id] ?? []).map((facet) =>
          el("option", { value: facet.value, label: count(facet.count, "thread") }),
        ),
      );
  }
}
