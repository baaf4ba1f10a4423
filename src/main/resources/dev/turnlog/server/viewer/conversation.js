import { linkTo } from "./address.js";
import { backLink, button, el, state } from "./dom.js";
import { heading } from "./heading.js";
import { Jumps } from "./jumps.js";
import { Landing } from "./landing.js";
import { nextPlace } from "./matches.js";
import { Outline } from "./outline.js";
import { Place } from "./place.js";
import { redraw } from "./redraw.js";
import { Timeline } from "./timeline.js";
import { messageKey, Transcript } from "./transcript.js";
import { TurnList } from "./turns.js";
import { titleOf } from "./words.js";

/** @typedef {import("../../../../../viewer-types").Goal} Goal */
/** @typedef {import("../../../../../viewer-types").WindowFrame} WindowFrame */

/** The server's first frame has this many messages. */
const FIRST_PAGE = 12;
const PAGE = 24;

let requests = 0;

/** One open thread. It loads the stretch that the reader is at, and more as they come near an end of it. */
export class Conversation {
  #transcript = new Transcript();
  /** @type {import("../../../../../viewer-types").Thread | undefined} */
  #thread;
  /** Where the reader wants to be, until that is loaded. @type {Goal | undefined} */
  #goal;
  /** The one request that counts. @type {{ id: number, then: (frame: WindowFrame) => void } | undefined} */
  #asked;
  #heading = el("div", {}, backLink());
  #notice = el("p", { className: "warning notice", role: "status" });
  #state = state("Loading…");
  #outlineButton = button("Outline", () => this.toggleOutline());
  #failureButton = button("Next failure", () => this.jumps.nextFailure());
  #matchButton = button("Next match", () => this.nextMatch());
  #latestButton = button("↓ Latest", () => this.go({}));
  #tools = el("div", { className: "tools", hidden: true }, this.#outlineButton, this.#failureButton, this.#matchButton);
  #reading;
  #timeline;
  #turnList;
  #place;
  #landing;

  /** @param {HTMLElement} main @param {import("./socket.js").Socket} socket @param {string} id @param {string} view @param {AbortSignal} wanted */
  constructor(main, socket, id, view, wanted) {
    this.socket = socket;
    this.id = id;
    this.view = view;
    this.wanted = wanted;
    /** @type {import("../../../../../viewer-types").Reading} */
    this.#reading = { threadId: id, view, open: new Set(), outline: new Outline(id, wanted, () => this.#draw()) };
    this.#timeline = new Timeline(this.#reading);
    this.#turnList = new TurnList(id, view);
    const scroller = el(
      "div",
      { className: "scroll", tabIndex: 0, role: "region", ariaLabel: "Messages" },
      this.#state,
      this.#timeline.element,
    );
    this.#place = new Place(
      scroller,
      this.#timeline.element,
      () => this.#transcript.atEnd,
      () => this.#moved(),
    );
    this.#landing = new Landing(this.#place, this.#timeline);
    this.jumps = new Jumps(this.#reading.outline, this.#transcript, this.#landing, (goal) => this.go(goal));
    Object.assign(this.#latestButton, { className: "latest", hidden: true });
    Object.assign(this.#outlineButton, {
      title: "Key: o. The keys n and p go to the next and previous turn.",
      ariaExpanded: "false",
    });
    this.#failureButton.title = "Key: f";
    this.#matchButton.title = "The next place of the marked word in its message. Key: m";
    // On a phone the outline covers the messages.
    this.#turnList.element.onclick = () =>
      getComputedStyle(this.#turnList.element).position === "absolute" && this.toggleOutline();
    main.replaceChildren(
      el("header", { className: "top" }, this.#heading, this.#tools, this.#notice),
      el("div", { className: "panes" }, scroller, this.#latestButton, this.#turnList.element),
    );
    this.subscribe();
  }

  subscribe() {
    const type = this.#thread ? "resume_session" : "load_session";
    this.socket.send({ type, sessionId: this.id, view: this.view, notes: true, html: true, limit: FIRST_PAGE });
  }

  /** @param {import("../../../../../viewer-types").Frame} frame */
  receive(frame) {
    if (frame.type === "thread_update" && frame.thread.parentThreadId === this.id) this.#reading.outline.refresh([]);
    if (frame.type === "thread_removed" || frame.type === "threads_changed") this.#reading.outline.refresh([]);
    if (!("sessionId" in frame) || frame.sessionId !== this.id) return;
    if (frame.type === "error") this.#vanish();
    else if (frame.type === "history_update") this.#update(frame);
    else if (frame.type === "session_info" || frame.type === "resume_session_result") this.#begin(frame);
    else if (frame.type === "window" && frame.requestId === this.#asked?.id) {
      const { then } = this.#asked;
      this.#asked = undefined;
      then(frame);
      this.#moved();
    }
  }

  #vanish() {
    this.#thread = this.#asked = undefined;
    this.#transcript.replace([], true, true);
    this.#reading.outline.clear();
    this.#state.textContent = "There is no such thread yet. It appears here when it arrives.";
  }

  /** The thread's newest messages have come: at first, after a reconnect, or after a very large change. @param {import("../../../../../viewer-types").FirstFrame} frame */
  #begin(frame) {
    this.#thread = frame.thread;
    this.#asked = undefined;
    this.#reading.outline.refresh();
    if (this.#goal) this.#fetchGoal(this.#goal);
    else if (!this.#place.following) this.#reloadHere();
    else this.#transcript.replace(frame.messages, frame.older === null, true);
    this.#draw();
  }

  /** @param {import("../../../../../viewer-types").UpdateFrame} frame */
  #update(frame) {
    // The thread has only now arrived. Its turns may have come before it, and the reader's goal is still to be found.
    if (!this.#thread) return this.subscribe();
    this.#thread = frame.thread;
    this.#transcript.update(frame);
    if (frame.turns.length) this.#reading.outline.refresh(frame.turns);
    this.#place.keepUnder(() => this.#draw());
  }

  /** @param {object} request @param {(frame: WindowFrame) => void} then */
  #ask(request, then) {
    this.#asked = { id: ++requests, then };
    this.socket.send({ type: "load_window", sessionId: this.id, requestId: requests, ...request });
  }

  /** @param {WindowFrame} frame */
  #show(frame) {
    this.#transcript.replace(frame.messages, frame.atStart, frame.atEnd);
    this.#draw();
  }

  #reloadHere() {
    this.#ask({ message: this.#landing.messageOnScreen(), before: PAGE, after: PAGE }, (frame) =>
      frame.found === "none" ? this.#fetchGoal({}) : this.#show(frame),
    );
  }

  #draw() {
    if (this.wanted.aborted) return;
    const { outline } = this.#reading;
    const thread = this.#thread;
    document.title = thread ? `${titleOf(thread).slice(0, 80)} · turnlog` : "turnlog";
    redraw(this.#heading, ...(thread ? heading(thread, this.view, outline) : [backLink()]));
    this.#drawTools();

    this.#turnList.draw(outline.turns);
    this.#place.keep(() => {
      this.#timeline.draw(this.#transcript, thread?.status === "running");
      this.#state.hidden = this.#timeline.element.hasChildNodes();
      if (thread) this.#state.textContent = this.#goal ? "Loading…" : "No messages yet.";
    });
    this.#landing.markAgain();
    this.#moved();
  }

  #drawTools() {
    const { outline } = this.#reading;
    this.#outlineButton.hidden = !outline.turns.length;
    this.#failureButton.hidden = !outline.failures().length;
    this.#matchButton.hidden = !this.#landing.hit;
    this.#tools.hidden = this.#outlineButton.hidden && this.#matchButton.hidden;
  }

  async nextMatch() {
    const { hit } = this.#landing;
    if (!hit) return;
    const message = this.#transcript.messages().find((loaded) => messageKey(loaded) === hit.message);
    this.go((message && (await nextPlace(message, hit))) ?? hit);
  }

  /** Fetches more messages where the reader is near an end of the loaded ones. */
  #moved() {
    const { atStart, atEnd } = this.#transcript;
    this.#latestButton.hidden = atEnd && this.#place.showsEnd;
    const older = !atStart && this.#place.nearStart;
    if (this.#asked || this.wanted.aborted || !(older || (!atEnd && this.#place.nearEnd))) return;
    const edge = this.#transcript.messages().at(older ? 0 : -1);
    if (!edge) return this.#fetchGoal({});
    this.#ask({ message: messageKey(edge), [older ? "before" : "after"]: PAGE }, (frame) => {
      if (frame.found !== "exact") return this.#reloadHere();
      this.#transcript.extend(frame);
      this.#draw();
    });
  }

  /** Goes to a message, a place in one, or a turn. With none of these it goes to the end. @param {Goal} goal */
  go(goal) {
    this.#notice.replaceChildren();
    this.#goal = this.#asked = undefined;
    if (goal.word) this.#landing.hit = goal;
    this.#drawTools();
    const element = this.#timeline.find(goal);
    const { atStart, atEnd } = this.#transcript;
    // The first and the last loaded turn may be cut off.
    const cut =
      !goal.message &&
      this.#transcript
        .messages()
        .some(
          (message, index, all) =>
            message.turnId === goal.turn && ((index === 0 && !atStart) || (index === all.length - 1 && !atEnd)),
        );
    if (!goal.message && !goal.turn && atEnd) this.#landing.atEnd();
    else if ((goal.message || goal.turn) && element && !cut) this.#landing.at(goal, element);
    else this.#fetchGoal(goal);
  }

  /** @param {Goal} goal */
  #fetchGoal(goal) {
    this.#goal = goal;
    const { message, turn } = goal;
    if (!this.#thread) return;
    this.#ask({ message, turn, before: PAGE / 2, after: PAGE }, (frame) => {
      this.#goal = undefined;
      if (frame.found !== "exact" && !goal.spot && (message || frame.found === "none"))
        this.#explain(goal, frame.found);
      if (frame.found === "none") return this.#transcript.entries.size ? undefined : this.#fetchGoal({});
      this.#place.following = false;
      this.#show(frame);
      const middle = this.#transcript.messages()[frame.middle];
      const element =
        (message || turn) &&
        (this.#timeline.find(goal) ?? (middle && this.#timeline.find({ message: messageKey(middle) })));
      if (element) this.#landing.at(frame.found === "exact" || !message ? goal : {}, element);
      else this.#landing.atEnd();
    });
  }

  /** @param {Goal} goal @param {WindowFrame["found"]} found */
  #explain({ message }, found) {
    const other = this.view === "native" ? "canonical" : "native";
    this.#notice.replaceChildren(
      ...(found === "near"
        ? [
            "That message is not in this view. ",
            el("a", { href: linkTo(this.id, other, message) }, `The ${other} view has it.`),
          ]
        : [`That ${message ? "message" : "turn"} is not in this thread. It may have been undone.`]),
    );
  }

  /** What it takes to come back to this place, in this view or the other. @returns {import("../../../../../viewer-types").Memory} */
  memory() {
    return { open: [...this.#reading.open], hit: this.#landing.hit, goal: this.#goal ?? this.#landing.here() };
  }

  /** @param {import("../../../../../viewer-types").Memory} memory */
  recall({ open, hit, goal }) {
    this.#landing.hit = hit;
    for (const fold of open) this.#reading.open.add(fold);
    this.go(goal);
    this.#landing.markAgain();
  }

  toggleOutline() {
    const panel = this.#turnList.element;
    const { turns } = this.#reading.outline;
    const current = turns[this.jumps.turnOnScreen()];
    this.#place.keep(() => (panel.hidden = !panel.hidden));
    this.#outlineButton.ariaExpanded = String(!panel.hidden);
    this.#turnList.draw(turns);
    if (panel.hidden) this.#place.scroller.focus({ preventScroll: true });
    else this.#turnList.focus(current?.turnId);
  }
}
