import { pause, untilOutage } from "./outage.js";
import { askForToken, token } from "./signin.js";

/** An answer of the server that asking again would not change. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(`The server says: ${message}.`);
    this.status = status;
  }
}

/** A busy server answers 503, and a proxy in front of one that is down 502 or 504. */
const PASSING = [502, 503, 504];

/**
 * Fetches from the API. It waits out a busy server and an outage, so no caller has to recover from those.
 * @template T
 * @param {string} path
 * @param {(response: Response) => Promise<T>} read
 * @param {AbortSignal} [wanted] aborts when the answer is no longer of use
 * @returns {Promise<T>}
 */
export async function get(path, read, wanted = new AbortController().signal) {
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  for (;;) {
    try {
      const response = await fetch(path, { headers, signal: AbortSignal.any([wanted, untilOutage()]) });
      if (response.ok) return await read(response);
      if (response.status === 401) askForToken();
      if (!PASSING.includes(response.status)) {
        const body = await response.json().catch(() => ({ error: response.statusText }));
        throw new Refusal(response.status, body.error);
      }
    } catch (error) {
      if (error instanceof Refusal || wanted.aborted) throw error;
    }
    // The random part keeps requests that failed together from coming back together.
    await pause(1000 + 500 * Math.random());
  }
}

/**
 * @template {keyof import("../../../../../viewer-types").Answers} Route
 * @param {Route} route
 * @param {import("../../../../../viewer-types").Query} parameters a list repeats its parameter
 * @param {AbortSignal} [wanted]
 * @returns {Promise<import("../../../../../viewer-types").Answers[Route]>}
 */
export function ask(route, parameters, wanted) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return get(`/api/${route}?${new URLSearchParams(pairs)}`, (response) => response.json(), wanted);
}

/** @param {string} threadId */
export const threadPath = (threadId) => `/api/threads/${encodeURIComponent(threadId)}`;

/** @param {string} threadId @param {AbortSignal} wanted @returns {Promise<import("../../../../../viewer-types").Thread | undefined>} */
export const threadIfAny = (threadId, wanted) =>
  get(threadPath(threadId), (response) => response.json(), wanted).catch(() => undefined);

/**
 * Does something now, and again after each pause, for as long as it is wanted. A hidden tab asks for nothing.
 * @param {AbortSignal} wanted @param {number} millis @param {() => Promise<unknown>} work
 */
export async function repeat(wanted, millis, work) {
  while (!wanted.aborted) {
    const hidden = document.hidden;
    if (!hidden) await work();
    await pause(hidden ? 300 : millis);
  }
}
