import { chosen, linkTo, withFilters } from "./address.js";
import { ask, Refusal } from "./api.js";
import { aside, badge, el, facts } from "./dom.js";
import { askFailed, failedRows } from "./failures.js";
import { midnight, ofPlace, ofSpending } from "./query.js";
import { Screen } from "./screen.js";
import { ago, compact, count, dollars, placeOf, titleOf, tokensOf } from "./words.js";

/** The home page: what the agents are doing now. */

const SHOWN = 12;
const ANY_TIME = { status: "", silent: "", within: "", from: "", to: "" };

/** A link to the list of threads. @param {Record<string, string>} filters */
const listOf = (filters) => withFilters({ ...ANY_TIME, q: "", ...filters }, "#/threads");

/** @param {string} label @param {string} href */
const title = (label, href) => el("h2", {}, el("a", { href }, label));

/** @param {Record<string, string>} filters @param {number} limit @param {AbortSignal} wanted */
const askRunning = (filters, limit, wanted) =>
  ask("threads", { ...ofPlace(), ...filters, status: "running", limit: `${limit}` }, wanted);

/** @param {string} heading @param {string} href @param {import("../../../../../viewer-types").Answers["threads"]} page @param {AbortSignal} wanted */
async function running(heading, href, { threads, total }, wanted) {
  const rows = [];
  for (const thread of threads) {
    // Without the table of calls, an agent is still worth its row.
    const newest = await ask("calls", { thread: thread.threadId, status: "running", limit: "1" }, wanted).catch(
      () => undefined,
    );
    const call = newest?.calls[0];
    rows.push(
      el(
        "a",
        { className: "row", href: linkTo(thread.threadId) },
        el("b", {}, titleOf(thread)),
        call &&
          el(
            "code",
            { className: "hint" },
            `${call.name} ${call.command ?? (call.files.join(", ") || call.input)}`.slice(0, 300),
          ),
        facts(`last line ${ago(thread.updatedAt)}`, placeOf(thread), ...thread.provenance.map((seen) => seen.host)),
      ),
    );
  }
  return [
    title(`${heading}: ${total.toLocaleString("en")}`, href),
    ...rows,
    total > rows.length && el("p", {}, el("a", { href }, `and ${(total - rows.length).toLocaleString("en")} more`)),
  ];
}

/** @param {Screen} screen */
async function working(screen) {
  const page = await askRunning({ silent: "false" }, SHOWN, screen.wanted);
  return [
    ...(await running("Working", listOf({ status: "running", silent: "0" }), page, screen.wanted)),
    !page.total && screen.none("There is no working agent"),
  ];
}

/** A turn whose agent has died stays open for good, so only the last day's are shown. @param {Screen} screen */
async function silent(screen) {
  const page = await askRunning({ silent: "true", since: "1d" }, SHOWN, screen.wanted);
  const older = await askRunning({ silent: "true", until: "1d" }, 1, screen.wanted);
  const filters = { status: "running", silent: "1" };
  return [
    ...(await running("Silent in mid-turn", listOf({ ...filters, within: "1d" }), page, screen.wanted)),
    !page.total && screen.none("In the last day there is no silent turn"),
    older.total > 0 &&
      el("p", {}, el("a", { href: listOf(filters) }, `${older.total.toLocaleString("en")} silent for over a day`)),
  ];
}

/** @param {Screen} screen @param {ReturnType<typeof failedRows>} rowsOf */
async function failed(screen, rowsOf) {
  const { turns, total } = await askFailed({ ...ofPlace(), limit: `${SHOWN / 2}` }, screen.wanted);
  return [
    title(`Failed turns: ${total?.toLocaleString("en")}`, withFilters(ANY_TIME, "#/failed")),
    ...(await rowsOf(turns)),
    !total && screen.none("There is no failed turn"),
  ];
}

/** @param {Screen} screen */
async function today({ wanted }) {
  const now = new Date();
  const day = new Date(now.getTime() - 60_000 * now.getTimezoneOffset()).toISOString().slice(0, 10);
  const from = midnight(day) ?? "";
  const { total } = await ask("usage", { ...ofSpending(), from, since: from }, wanted);
  return [
    title("Today", withFilters(ANY_TIME, `#/usage/day/${day}`)),
    el(
      "p",
      { className: "figure" },
      `${compact(tokensOf(total))} tokens · ${dollars(total.estimatedCostUsd, total.unpricedTokens)}`,
    ),
    aside("Since your midnight. The cost is an estimate."),
  ];
}

/** A refusal goes into the audit, so a limited token asks only once. */
let isLimited = false;

/** @param {Screen} screen */
async function hosts({ wanted }) {
  const status = isLimited
    ? undefined
    : await ask("status", {}, wanted).catch((error) => {
        isLimited = error instanceof Refusal && error.status === 403;
        if (!isLimited) throw error;
      });
  const heading = el("h2", {}, "Hosts");
  if (!status) return [heading, aside("Heartbeats need a token for all threads.")];
  const rows = status.hosts.map(({ host, state, lastSeenAt, rollouts }) =>
    el(
      "a",
      { className: "row", href: listOf({ host }) },
      el("b", {}, host),
      facts(badge(state), `heartbeat ${ago(lastSeenAt)}`, count(rollouts, "rollout")),
    ),
  );
  return [heading, ...rows, !rows.length && aside("No host has shipped yet.")];
}

/** @param {HTMLElement} main @param {AbortSignal} wanted */
export function showFleet(main, wanted) {
  const screen = new Screen(main, "Fleet", wanted, Object.keys(ANY_TIME));
  const rowsOf = failedRows(wanted);
  /** @param {string} id @param {number} millis @param {(screen: Screen) => Promise<import("../../../../../viewer-types").Content>} load */
  const card = (id, millis, load) => screen.part(id, millis, () => load(screen)).element;
  if (Object.keys(ANY_TIME).some((name) => chosen().has(name)))
    screen.header.append(aside("The filters of status and time narrow the list, and not this page."));
  screen.add(
    el(
      "div",
      { className: "cards" },
      el("div", {}, card("working", 2000, working), card("silent", 5000, silent)),
      el(
        "div",
        {},
        card("today", 5000, today),
        card("failed", 3000, () => failed(screen, rowsOf)),
        card("fleet-hosts", 5000, hosts),
      ),
    ),
  );
}
