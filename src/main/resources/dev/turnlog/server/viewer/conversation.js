import { Bubble, keyOf } from "./bubble.js";
import { arrange, backLink, el, state } from "./dom.js";
import { heading } from "./heading.js";

/** @typedef {import("../../../../../viewer-types").Entry} Entry */
/** @typedef {import("../../../../../viewer-types").Message} Message */
/** @typedef {import("../../../../../viewer-types").Frame} Frame */
/** @typedef {import("../../../../../viewer-types").PageFrame} PageFrame */

const SECTIONS = { native: 0, snapshot: 1, live: 2 };
const BEGINS = { native: "", snapshot: "cc-web's snapshot begins here", live: "Not saved by cc-web yet" };
const FIRST_LOAD = 36;

/** @param {Message} a @param {Message} b */
const inOrder = (a, b) => SECTIONS[a.source] - SECTIONS[b.source] || a.position - b.position;

/** @param {Message} message */
const nativePosition = (message) => (message.source === "snapshot" ? (message.nativePosition ?? -1) : message.position);

/** One open thread. Every frame is applied by key, so a repeat or a race changes nothing. */
export class Conversation {
  /** @type {Map<string, Bubble>} */
  #bubbles = new Map();
  /** The keys that a load in progress has brought. When it ends, the others have gone. @type {Set<string> | null} */
  #loading = null;
  /** @type {string | null} */
  #older = null;
  #asked = false;
  #atEnd = true;
  #lastTop = 0;
  #headingJson = "";
  /** @type {string | undefined} */
  #wanted;
  #top = el("header", { className: "top" }, backLink());
  #state = state("Loading…");
  #more = el(
    "button",
    { className: "older", type: "button", hidden: true, onclick: () => this.#askOlder() },
    "Load older messages",
  );
  #list = el("div", {});
  #scroll = el("div", { className: "scroll", tabIndex: 0, role: "log" }, this.#more, this.#state, this.#list);

  /** @param {HTMLElement} main @param {import("./api.js").Socket} socket @param {string} id @param {string} view */
  constructor(main, socket, id, view) {
    this.socket = socket;
    this.id = id;
    this.view = view;
    main.replaceChildren(this.#top, this.#scroll);
    this.#scroll.onscroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = this.#scroll;
      this.#atEnd = scrollTop + clientHeight > scrollHeight - 60 || (this.#atEnd && scrollTop >= this.#lastTop);
      this.#lastTop = scrollTop;
      if (scrollTop < 800 && !this.#atEnd) this.#askOlder();
    };
    new ResizeObserver(() => this.#atEnd && this.#scroll.scrollTo(0, this.#scroll.scrollHeight)).observe(this.#list);
    this.load();
  }

  /** Loads, or after a reconnect brings all that is on the page up to date. */
  load() {
    this.#asked = false;
    const type = this.#bubbles.size ? "resume_session" : "load_session";
    this.socket.send({
      type,
      sessionId: this.id,
      view: this.view,
      notes: true,
      html: true,
      limit: FIRST_LOAD + this.#bubbles.size,
    });
  }

  /** Scrolls to a message, loading older pages until it is there. @param {string | undefined} key */
  reveal(key) {
    this.#wanted = key;
    this.#list.querySelector(".linked")?.classList.remove("linked");
    if (this.#bubbles.size) this.#seek();
  }

  /** @param {Frame} frame */
  receive(frame) {
    if (!("sessionId" in frame) || frame.sessionId !== this.id) return;
    if (frame.type === "error") {
      this.#bubbles.clear();
      this.#older = null;
      this.#headingJson = "";
      this.#top.replaceChildren(backLink());
      document.title = "turnlog";
      this.#draw("There is no such thread yet. It appears here when it arrives.");
      return;
    }
    if ("thread" in frame && JSON.stringify(frame.thread) !== this.#headingJson) {
      this.#headingJson = JSON.stringify(frame.thread);
      this.#top.replaceChildren(...heading(frame.thread, this.view));
      document.title = `${(frame.thread.title ?? "Untitled").slice(0, 80)} · turnlog`;
    }
    if (frame.type === "history_update") this.#update(frame);
    else this.#page(frame);
    this.#draw("No messages yet.");
    this.#seek();
  }

  /** @param {PageFrame} frame */
  #page(frame) {
    const first = frame.type !== "session_history_chunk";
    if (first) this.#loading = new Set();
    // A repeated chunk must not set the cursor back.
    const brings =
      this.#loading !== null ||
      frame.messages.some((entry) => !this.#bubbles.has(keyOf(entry))) ||
      !frame.messages.length;
    for (const entry of frame.messages) {
      // An older page may have been read before a push that has already been applied.
      if (this.#loading || !this.#bubbles.has(keyOf(entry))) this.#put(entry);
    }
    if (brings) this.#older = frame.older;
    this.#asked = false;
    if (this.#loading && frame.remaining === 0) {
      for (const key of this.#bubbles.keys()) if (!this.#loading.has(key)) this.#bubbles.delete(key);
      this.#loading = null;
    }
  }

  /** @param {import("../../../../../viewer-types").UpdateFrame} frame */
  #update({ messages, removed, removedNotes }) {
    const oldest = this.#messages()[0];
    const kept = new Set(messages.map(keyOf));
    const gone = { message: new Set(removed), note: new Set(removedNotes) };
    const brought = new Set(messages.map((entry) => entry.kind + entry.id));
    for (const [key, { entry }] of this.#bubbles) {
      const rekeyed = brought.has(entry.kind + entry.id);
      if (!kept.has(key) && (rekeyed || gone[entry.kind].has(entry.id))) this.#bubbles.delete(key);
    }
    for (const entry of messages) {
      // What is older than the page's first message comes with its own page, so that no gap opens.
      const early =
        oldest &&
        this.#older !== null &&
        (entry.kind === "note" ? entry.position < nativePosition(oldest) : inOrder(entry, oldest) < 0);
      if (!early || this.#bubbles.has(keyOf(entry))) this.#put(entry);
    }
    if (!this.#bubbles.size && this.#older !== null) this.load();
  }

  /** @param {Entry} entry */
  #put(entry) {
    const key = keyOf(entry);
    this.#loading?.add(key);
    const bubble = this.#bubbles.get(key);
    if (bubble) bubble.update(entry);
    else this.#bubbles.set(key, new Bubble(entry, this.view));
  }

  #messages() {
    return [...this.#bubbles.values()].flatMap(({ entry }) => (entry.kind === "message" ? [entry] : [])).sort(inOrder);
  }

  /** @param {string} whenEmpty */
  #draw(whenEmpty) {
    const notes = [...this.#bubbles.values()]
      .filter(({ entry }) => entry.kind === "note")
      .sort((a, b) => b.entry.position - a.entry.position);
    /** @type {HTMLElement[]} */
    const elements = [];
    let source = this.#older === null ? "native" : undefined;
    for (const message of this.#messages()) {
      while ((notes.at(-1)?.entry.position ?? Infinity) < nativePosition(message))
        elements.push(...notes.splice(-1).map((note) => note.element));
      const element = this.#bubbles.get(keyOf(message))?.element;
      if (!element) continue;
      if (source && source !== message.source) element.dataset.begins = BEGINS[message.source];
      else if (element.dataset.begins) delete element.dataset.begins;
      source = message.source;
      elements.push(element);
    }
    const anchor = this.#atEnd ? undefined : elements.find((element) => element.isConnected);
    const before = anchor?.offsetTop ?? 0;
    arrange(this.#list, elements.concat(notes.reverse().map((note) => note.element)));
    this.#more.hidden = this.#older === null;
    this.#state.hidden = this.#bubbles.size > 0;
    this.#state.textContent = whenEmpty;
    if (anchor) this.#scroll.scrollTop += anchor.offsetTop - before;
  }

  #seek() {
    if (this.#wanted === undefined || this.#loading) return;
    const element = this.#bubbles.get(`/${this.#wanted}`)?.element;
    if (!element && this.#older !== null) return this.#askOlder(200);
    this.#wanted = undefined;
    this.#atEnd &&= !element;
    element?.classList.add("linked");
    element?.scrollIntoView({ block: "center" });
  }

  #askOlder(size = 48) {
    if (this.#older === null || this.#asked || this.#loading) return;
    this.#asked = true;
    this.socket.send({ type: "load_session_history_chunk", sessionId: this.id, before: this.#older, size });
  }
}
