import { find } from "./dom.js";

/** The link that the server prints has the token as its fragment. It must not stay in the address bar or the history. */
function takeLinkedToken() {
  const linked = /^#token=([\w.~%+-]+)$/.exec(location.hash)?.[1];
  if (!linked) return false;
  localStorage.setItem("token", new URLSearchParams(location.hash.slice(1)).get("token") ?? "");
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

takeLinkedToken();
// Following the link in a tab that shows the viewer already loads no page.
addEventListener("popstate", () => takeLinkedToken() && location.reload());

/** All tabs share the token. Any change to it loads the page afresh, so nothing stays that another token has read. */
export const token = localStorage.getItem("token") ?? "";

const form = find("#login", HTMLFormElement);
const input = find("#login input", HTMLInputElement);
const message = find("#login [role=alert]", HTMLElement);
const signOut = find("#sign-out", HTMLButtonElement);

/** @param {string} reason what the form says after the reload */
function forget(reason) {
  if (localStorage.getItem("token") === token) localStorage.removeItem("token");
  sessionStorage.clear();
  sessionStorage.setItem("signed out", reason);
  location.reload();
}

let wasLetIn = false;

export function noteLetIn() {
  wasLetIn = true;
}

/** For when the server has refused the token, or the lack of one. */
export function askForToken() {
  if (token) return forget("The server no longer accepts your token.");
  // A proxy for sign-on has sent a token that has now expired. It gets a new one when the page is loaded.
  if (wasLetIn) return location.reload();

  if (!form.hidden) return;
  form.hidden = false;
  message.textContent = sessionStorage.getItem("signed out");
  sessionStorage.removeItem("signed out");
  input.focus();
}

/** Why a token is of no use, or nothing if it is good. @param {string} given @returns {Promise<string>} */
async function refusalOf(given) {
  const headers = { Authorization: `Bearer ${given.replace(/[^!-~]/g, "?")}` };
  try {
    const response = await fetch("/api/threads?limit=1", { headers, signal: AbortSignal.timeout(10_000) });
    if (response.status === 401) return "The server does not accept this token.";
    return response.status === 403 ? `The server says: ${(await response.json()).error}.` : "";
  } catch {
    return "The server does not answer. Try again.";
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const given = input.value.trim();
  message.textContent = await refusalOf(given);
  if (message.textContent) return input.select();
  localStorage.setItem("token", given);
  location.reload();
});
signOut.hidden = !token;
signOut.onclick = () => forget("You have signed out.");
addEventListener("storage", () => (localStorage.getItem("token") ?? "") !== token && location.reload());
