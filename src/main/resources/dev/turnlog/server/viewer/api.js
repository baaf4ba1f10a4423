import { find } from "./dom.js";

/** @typedef {import("../../../../../viewer-types").Frame} Frame */

const token = () => sessionStorage.getItem("token") ?? "";

function askForToken() {
  const dialog = find("#login", HTMLDialogElement);
  dialog.onsubmit = (event) => {
    event.preventDefault();
    sessionStorage.setItem("token", find("#login input", HTMLInputElement).value.replace(/[^!-~]/g, ""));
    location.reload();
  };
  if (!dialog.open) dialog.showModal();
}

/**
 * Fetches from the API, and waits while the server is busy or still loading the history.
 * @param {string} path
 * @returns {Promise<Response>}
 */
export async function get(path) {
  for (;;) {
    const response = await fetch(path, { headers: token() ? { Authorization: `Bearer ${token()}` } : {} });
    if (response.ok) return response;
    if (response.status === 401) askForToken();
    if (response.status !== 503) throw new Error((await response.json()).error);
    // The random part keeps requests that were refused together from coming back together.
    const seconds = (Number(response.headers.get("Retry-After")) || 1) + Math.random() / 2;
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  }
}

/** The one socket. It reconnects by itself, and says when it has. */
export class Socket {
  /** @type {WebSocket | undefined} */
  #socket;
  #delay = 250;
  #wasAccepted = false;
  ready = false;

  /**
   * @param {(frame: Frame) => void} onFrame
   * @param {(connected: boolean) => void} onState
   */
  constructor(onFrame, onState) {
    this.onFrame = onFrame;
    this.onState = onState;
    this.#connect();
  }

  #connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
    this.#socket = socket;
    let refused = false;
    socket.onopen = () => socket.send(JSON.stringify({ type: "auth", token: token() }));
    socket.onmessage = (event) => {
      /** @type {Frame} */
      const frame = JSON.parse(event.data);
      if (frame.type !== "auth_result") return this.onFrame(frame);
      refused = !frame.success;
      // A token that has been withdrawn must leave nothing on the page.
      if (refused) return this.#wasAccepted ? location.reload() : askForToken();
      this.#wasAccepted = true;
      this.ready = true;
      this.#delay = 250;
      this.onState(true);
    };
    socket.onclose = () => {
      this.ready = false;
      if (refused) return;
      this.onState(false);
      this.#delay = Math.min(5000, this.#delay * 2);
      setTimeout(() => this.#connect(), this.#delay);
    };
  }

  /** What is asked while disconnected is asked again by whoever resumes. @param {object} frame */
  send(frame) {
    if (this.ready) this.#socket?.send(JSON.stringify(frame));
  }
}
