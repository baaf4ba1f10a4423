import { linkTo, recalled, remember } from "./address.js";
import { ask, threadIfAny } from "./api.js";
import { el, facts } from "./dom.js";
import { Pages } from "./pages.js";
import { forTurns } from "./query.js";
import { Screen } from "./screen.js";
import { ago, count, placeOf, reasonOf, titleOf } from "./words.js";

/** The turns that have failed, the last to end first. */

const PAGE = 50;

/** @param {import("../../../../../viewer-types").Query} query @param {AbortSignal} wanted */
export const askFailed = (query, wanted) => ask("turns", { ...query, status: "failed", by: "end" }, wanted);

/** Makes the rows for some turns. It fetches each thread once. @param {AbortSignal} wanted */
export function failedRows(wanted) {
  /** @type {Map<string, import("../../../../../viewer-types").Thread | undefined>} */
  const threads = new Map();
  /** @param {import("../../../../../viewer-types").Answers["turns"]["turns"]} turns */
  return async (turns) => {
    for (const { thread_id: id } of turns) threads.set(id, threads.get(id) ?? (await threadIfAny(id, wanted)));
    return turns.map((turn) => {
      const thread = threads.get(turn.thread_id);
      return el(
        "a",
        { className: "row", href: linkTo(turn.thread_id, "canonical", undefined, { turn: turn.turn_id, end: "1" }) },
        el("b", {}, titleOf(thread ?? {})),
        el("p", { className: "failed" }, reasonOf(turn.error ?? "No reason is given").slice(0, 300)),
        facts(ago(turn.ended_at ?? turn.started_at), thread && placeOf(thread), turn.undone && "undone since"),
      );
    });
  };
}

/** @param {HTMLElement} main @param {AbortSignal} wanted */
export function showFailures(main, wanted) {
  const screen = new Screen(main, "Failed turns", wanted);
  const rowsOf = failedRows(wanted);
  const list = screen.part("failures", 4000, async () => {
    remember("pages", pages.count);
    const loaded = await pages.load(
      (before) => askFailed({ ...forTurns(), limit: `${PAGE}`, ...(before && { before }) }, wanted),
      (page) => page.older,
    );
    const rows = await rowsOf(loaded.flatMap((page) => page.turns));
    return [
      el("h2", {}, count(loaded[0].total ?? 0, "failed turn")),
      ...rows,
      !rows.length && screen.none("There is no failed turn"),
      pages.button("More turns"),
    ];
  });
  /** @type {Pages} */
  const pages = new Pages(recalled("pages") ?? 1, list.element, list.refresh);
  screen.add(el("div", { className: "cards" }, list.element));
}
