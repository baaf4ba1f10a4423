import { Socket } from "./api.js";
import { Conversation } from "./conversation.js";
import { find, state } from "./dom.js";
import { ThreadList } from "./threads.js";
import { showUsage } from "./usage.js";

const main = find("#main", HTMLElement);
const threads = new ThreadList();
/** @type {Conversation | undefined} */
let open;

const socket = new Socket(
  (frame) => {
    if (frame.type === "threads_changed") threads.refresh();
    else if (frame.type === "thread_update" || frame.type === "thread_removed")
      threads.changed(frame.threadId, frame.thread);
    else open?.receive(frame);
  },
  (connected) => {
    find("#offline", HTMLElement).hidden = connected;
    if (!connected) return;
    socket.send({ type: "watch_threads" });
    open?.load();
  },
);

/** @param {string} step */
function decode(step) {
  try {
    return decodeURIComponent(step);
  } catch {
    return step;
  }
}

function route() {
  const [, page, id = "", named, key] = location.hash.split("/").map(decode);
  const view = named === "native" ? "native" : "canonical";
  document.body.classList.toggle("open", Boolean(page));
  threads.select(page === "thread" ? id : "");
  if (page === "thread") {
    if (open?.id !== id || open.view !== view) open = new Conversation(main, socket, id, view);
    open.reveal(key);
    return;
  }
  open = undefined;
  document.title = "turnlog";
  if (page === "usage") showUsage(main, id || "day");
  else main.replaceChildren(state("Choose a thread. Press / to search, and j or k to move through the list."));
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const typing = event.target instanceof HTMLInputElement || event.target instanceof HTMLSelectElement;
  if (typing && event.key === "Escape") event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "/") {
    event.preventDefault();
    find("#search", HTMLInputElement).focus();
  } else if (event.key === "j" || event.key === "k") {
    const rows = [...document.querySelectorAll("a.row")];
    const focused = rows.findIndex((row) => row === document.activeElement);
    const next =
      rows[(focused >= 0 ? focused : rows.findIndex((row) => row.ariaCurrent)) + (event.key === "j" ? 1 : -1)];
    if (!(next instanceof HTMLAnchorElement)) return;
    next.focus();
    next.click();
  }
}

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";
find("#theme", HTMLButtonElement).onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
};
addEventListener("hashchange", route);
addEventListener("keydown", onKey);
route();
