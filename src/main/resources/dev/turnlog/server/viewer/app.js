import { chosen, onAddress, route, visit } from "./address.js";
import { Conversation } from "./conversation.js";
import { find } from "./dom.js";
import { showFailures } from "./failures.js";
import { startFilters } from "./filters.js";
import { showFleet } from "./fleet.js";
import { listenToKeys } from "./keys.js";
import { watchHealth } from "./outage.js";
import { isSearching } from "./query.js";
import { SidePanel } from "./side.js";
import { Socket } from "./socket.js";
import { showUsage } from "./usage.js";

// On a phone the hits are on the page of the list, which is where a link with a query must lead.
if (!history.state && !route().page && isSearching()) history.replaceState(null, "", "#/threads");

const main = find("#main", HTMLElement);
const side = new SidePanel();
/** @type {Conversation | undefined} */
let open;
let page = new AbortController();
let shown = { visit: "", filters: "" };

const socket = new Socket(
  (frame) => {
    side.receive(frame);
    open?.receive(frame);
  },
  () => {
    socket.send({ type: "watch_threads" });
    open?.subscribe();
  },
);

/** Notes the reader's place for Back and for a reload. */
function rememberPlace() {
  if (open) sessionStorage.setItem(shown.visit, JSON.stringify(open.memory()));
}

function leavePage() {
  page.abort();
  page = new AbortController();
  open = undefined;
}

/** @param {string[]} steps @param {URLSearchParams} detail */
function showThread([id = "", named, key], detail) {
  const view = named === "native" ? "native" : "canonical";
  const switched = open?.id === id && open.view !== view && !key ? open.memory() : null;
  if (open?.id !== id || open.view !== view) {
    leavePage();
    open = new Conversation(main, socket, id, view, page.signal);
  }
  const memory = JSON.parse(sessionStorage.getItem(visit()) ?? "null") ?? switched;
  if (memory) open.recall(memory);
  else open.go({ ...Object.fromEntries(detail), message: key });
}

function show() {
  const { page: name, steps, detail } = route();
  const filters = chosen();
  filters.delete("q");
  const now = { visit: visit(), filters: String(filters) };
  document.body.dataset.page = name;
  if (now.visit !== shown.visit) rememberPlace();
  if (name === "thread") {
    if (now.visit !== shown.visit) showThread(steps, detail);
  } else if (now.visit !== shown.visit || now.filters !== shown.filters) {
    leavePage();
    document.title = "turnlog";
    if (name === "usage") showUsage(main, steps, page.signal);
    else if (name === "failed") showFailures(main, page.signal);
    else showFleet(main, page.signal);
    if (document.activeElement === document.body && shown.visit) main.focus();
  }
  shown = now;
}

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";
find("#theme", HTMLButtonElement).onclick = () => {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
};
find("#skip", HTMLButtonElement).onclick = () => main.focus();
addEventListener("pagehide", rememberPlace);
onAddress(show);
startFilters();
listenToKeys(side, () => open);
show();
watchHealth();
