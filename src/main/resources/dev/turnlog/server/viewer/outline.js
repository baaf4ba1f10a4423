import { get, threadPath } from "./api.js";
import { pause } from "./outage.js";

/** @typedef {import("../../../../../viewer-types").Turn} Turn */

/** Past this many changed turns, all are fetched. Their ids must fit into an address. */
const NAMED_TURNS = 40;

/** What the tables say of a thread's turns, and the threads that it is related to. It covers the whole thread, loaded or not. */
export class Outline {
  /** @type {Map<string, Turn>} */
  #turns = new Map();
  /** The turns that are not undone, oldest first. @type {Turn[]} */
  turns = [];
  /** @type {import("../../../../../viewer-types").Relative | null} */
  parent = null;
  /** @type {import("../../../../../viewer-types").Relative | null} */
  forkedFrom = null;
  /** The native messages before this position are those of that thread. */
  inheritedBefore = 0;
  /** @type {import("../../../../../viewer-types").Relative[]} */
  subAgents = [];
  /** @type {Set<string>} */
  #stale = new Set();
  #wholly = false;
  #loading = false;

  /** @param {string} threadId @param {AbortSignal} wanted @param {() => void} onChange */
  constructor(threadId, wanted, onChange) {
    this.threadId = threadId;
    this.wanted = wanted;
    this.onChange = onChange;
  }

  /** @param {string | null} turnId */
  turn(turnId) {
    return this.#turns.get(turnId ?? "");
  }

  /** The sub-agent with this id or name. @param {unknown[]} names */
  subAgent(...names) {
    return this.subAgents.find(({ threadId, agentName }) =>
      names.some(
        (name) =>
          name &&
          (name === threadId || threadId.endsWith(`:${name}`) || name === agentName || agentName?.endsWith(`/${name}`)),
      ),
    );
  }

  /** Fetches these turns again, or all. The relatives always come along. @param {string[]} [turnIds] */
  async refresh(turnIds) {
    this.#wholly ||= !turnIds;
    // No turn has the empty id. With it there is always one to name, since naming none would fetch all.
    for (const id of ["", ...(turnIds ?? [])]) this.#stale.add(id);
    if (this.#loading) return;
    this.#loading = true;
    while (this.#stale.size && !this.wanted.aborted) {
      // A thread reads well without its outline, and the next change asks again.
      await this.#load().catch(() => (this.#wholly = true));
      await pause(500);
    }
    this.#loading = false;
  }

  async #load() {
    // A running turn may get another id, and is then gone under its old one.
    for (const turn of this.turns.slice(-2)) this.#stale.add(turn.turnId);
    const named = this.#wholly || this.#stale.size > NAMED_TURNS ? [] : [...this.#stale];
    this.#stale.clear();
    this.#wholly = false;
    const query = new URLSearchParams(named.map((id) => ["turn", id]));
    /** @type {import("../../../../../viewer-types").OutlineAnswer} */
    const answer = await get(
      `${threadPath(this.threadId)}/outline?${query}`,
      (response) => response.json(),
      this.wanted,
    );
    if (!named.length) this.#turns.clear();
    for (const id of named) this.#turns.delete(id);
    for (const turn of answer.turns) this.#turns.set(turn.turnId, turn);
    this.parent = answer.parent;
    this.forkedFrom = answer.forkedFrom;
    this.inheritedBefore = answer.inheritedBefore;
    this.subAgents = answer.subAgents;
    this.#sort();
  }

  clear() {
    this.#turns.clear();
    this.parent = this.forkedFrom = null;
    this.subAgents = [];
    this.#sort();
  }

  #sort() {
    this.turns = [...this.#turns.values()]
      .filter((turn) => !turn.undone && turn.turnId !== "turn-0")
      .sort(
        (a, b) =>
          startOf(a) - startOf(b) ||
          (a.position ?? Infinity) - (b.position ?? Infinity) ||
          a.turnId.localeCompare(b.turnId, "en", { numeric: true }),
      );
    this.onChange();
  }

  /** Each failed call and each failed turn, in order. @returns {(import("../../../../../viewer-types").Goal & { turn: string })[]} */
  failures() {
    return this.turns.flatMap(({ turnId: turn, status, failedCalls }) => [
      ...failedCalls.map(({ messageId, callId }) => ({ turn, message: messageId, call: callId })),
      ...(status === "failed" ? [{ turn, end: "1" }] : []),
    ]);
  }
}

/** @param {Turn} turn */
export const startOf = (turn) => Date.parse(turn.startedAt ?? "") || 0;
