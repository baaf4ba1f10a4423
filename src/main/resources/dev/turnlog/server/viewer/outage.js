import { find } from "./dom.js";

const INTERVAL = 3000;
const PATIENCE = 5000;

const banner = find("#offline", HTMLElement);
/** The first that is not empty is shown. */
const troubles = { server: "", socket: "" };
let connections = new AbortController();

/** @param {number} millis @returns {Promise<void>} */
export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

/** Aborts when the server is found not to answer. What is open then may hang for ever, and must be begun again. */
export const untilOutage = () => connections.signal;

/** @param {keyof typeof troubles} source @param {string} trouble empty if there is none */
export function report(source, trouble) {
  troubles[source] = trouble;
  const shown = troubles.server || troubles.socket;
  if (banner.textContent !== shown) banner.textContent = shown;
  banner.hidden = !shown;
}

/** A server that hangs closes no connection, so only a question with a time limit finds it out. */
export async function watchHealth() {
  for (;;) {
    try {
      const { problem } = await (await fetch("/readyz", { signal: AbortSignal.timeout(PATIENCE) })).json();
      report("server", problem ? `The server says: ${problem}.` : "");
    } catch {
      report("server", "The server does not answer. Trying again…");
      connections.abort();
      connections = new AbortController();
    }
    await pause(INTERVAL);
  }
}
