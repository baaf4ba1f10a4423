import { button } from "./dom.js";

/** A list that grows by a page when the reader asks. Each load fetches all its pages, so that none is lost or stale. */
export class Pages {
  hasMore = false;

  /** @param {number} count @param {HTMLElement} list @param {() => Promise<unknown>} reload */
  constructor(count, list, reload) {
    this.count = count;
    this.list = list;
    this.reload = reload;
  }

  /** @template P @param {(cursor: string | null) => Promise<P>} fetchPage @param {(page: P) => string | null} cursorIn @returns {Promise<[P, ...P[]]>} */
  async load(fetchPage, cursorIn) {
    let last = await fetchPage(null);
    /** @type {[P, ...P[]]} */
    const pages = [last];
    while (pages.length < this.count && cursorIn(last)) pages.push((last = await fetchPage(cursorIn(last))));
    this.hasMore = Boolean(cursorIn(last));
    return pages;
  }

  rows() {
    return [...this.list.querySelectorAll("a")];
  }

  /** Returns the first row that is new. */
  async more() {
    const before = new Set(this.rows());
    this.count++;
    await this.reload();
    return this.rows().find((row) => !before.has(row));
  }

  /** @param {string} label */
  button(label) {
    return this.hasMore && button(label, async () => (await this.more())?.focus());
  }
}
