import { report, untilOutage } from "./outage.js";
import { askForToken, noteLetIn, token } from "./signin.js";

/** @typedef {import("../../../../../viewer-types").Frame} Frame */

/** The one socket. It reconnects by itself, and says when it has. */
export class Socket {
  /** It is there once the server has accepted the token. @type {WebSocket | undefined} */
  #accepted;
  #delay = 250;

  /** @param {(frame: Frame) => void} onFrame @param {() => void} onConnect */
  constructor(onFrame, onConnect) {
    this.onFrame = onFrame;
    this.onConnect = onConnect;
    this.#connect();
  }

  #connect() {
    const socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws`);
    const listening = new AbortController();
    const { signal } = listening;
    const reconnect = () => {
      listening.abort();
      socket.close();
      this.#accepted = undefined;
      report("socket", "Disconnected. Trying again…");
      this.#delay = Math.min(3000, this.#delay * 2);
      setTimeout(() => this.#connect(), this.#delay);
    };
    /** @param {Frame} frame */
    const receive = (frame) => {
      if (frame.type !== "auth_result") return this.onFrame(frame);
      if (!frame.success) {
        listening.abort();
        return askForToken();
      }
      noteLetIn();
      this.#accepted = socket;
      this.#delay = 250;
      report("socket", "");
      this.onConnect();
    };
    socket.addEventListener("open", () => socket.send(JSON.stringify({ type: "auth", token })), { signal });
    socket.addEventListener("message", (event) => receive(JSON.parse(event.data)), { signal });
    socket.addEventListener("close", reconnect, { signal });
    untilOutage().addEventListener("abort", reconnect, { signal });
  }

  /** What is asked while disconnected is asked again by whoever resumes. @param {object} frame */
  send(frame) {
    this.#accepted?.send(JSON.stringify(frame));
  }
}
