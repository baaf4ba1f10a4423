/** Numbers, times and names as a reader wants them. */

/** @param {number} number */
export const compact = (number) => number.toLocaleString("en", { notation: "compact" });

/** @param {number} number @param {string} noun */
export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

const MINUTE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string | null} timestamp */
export function when(timestamp) {
  const time = Date.parse(timestamp ?? "");
  return Number.isNaN(time) ? "" : MINUTE.format(time);
}

/** @param {number} millis */
export function duration(millis) {
  const seconds = Math.round(millis / 1000);
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (millis < 1000) return `${millis} ms`;
  if (seconds < 60) return `${Number((millis / 1000).toFixed(1))} s`;
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return hours < 48 ? `${hours} h ${minutes % 60} min` : count(Math.floor(hours / 24), "day");
}

/** @param {string | null} timestamp */
export function ago(timestamp) {
  const millis = Date.now() - Date.parse(timestamp ?? "");
  if (Number.isNaN(millis)) return "";
  return millis < 1000 ? "just now" : `${duration(millis - (millis % 1000)).replace(/min .*/, "min")} ago`;
}

/** @param {number | null} usd @param {number} [unpricedTokens] */
export function dollars(usd, unpricedTokens) {
  if (usd === null) return "unpriced";
  const priced = usd > 0 && usd < 0.01 ? "<$0.01" : usd.toLocaleString("en", { style: "currency", currency: "USD" });
  return unpricedTokens ? `${priced} + unpriced` : priced;
}

/** @param {import("../../../../../viewer-types").Usage} usage */
export const tokensOf = (usage) => usage.inputTokens + usage.outputTokens;

/** @param {{ title?: string | null }} thread */
export const titleOf = (thread) => (thread.title || "Untitled").slice(0, 300);

/** @param {import("../../../../../viewer-types").Relative} agent */
export const nameOf = (agent) => agent.agentName ?? titleOf(agent).slice(0, 60);

/** A provider's refusal is often JSON after a few words, and may be cut. This has its message in the JSON's place. @param {string} error */
export function reasonOf(error) {
  const start = error.indexOf("{");
  // eslint-disable-next-line no-control-regex
  const quoted = /"(?:message|detail|error)"\s*:\s*("(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})+")/g;
  const fields = start < 0 ? [] : [...error.slice(start).matchAll(quoted)];
  const [, message] = fields.find(([field]) => !field.startsWith('"error"')) ?? fields[0] ?? [];
  return message ? error.slice(0, start) + JSON.parse(message) : error;
}

/** The last steps of a path or an address. @param {string} path @param {number} steps */
export const endOf = (path, steps) =>
  path
    .split(/[/\\:]/)
    .filter(Boolean)
    .slice(-steps)
    .join("/") || path;

/** Its repository, else its folder. @param {import("../../../../../viewer-types").Thread} thread */
export const placeOf = (thread) => endOf(thread.repository?.replace(/\.git\/?$/, "") ?? thread.config.cwd ?? "", 2);
