import { get } from "./api.js";
import { count, el } from "./dom.js";

/** @typedef {import("../../../../../viewer-types").Part} Part */
/** @typedef {import("../../../../../viewer-types").ToolPart} ToolPart */

/** A page cannot lay out megabytes of text smoothly. */
const SHOWN_CHARS = 65536;
const PATCH = /^(\*\*\* Begin Patch|diff --git |--- .*\n\+\+\+ )/m;

/**
 * @param {Part} part
 * @param {string} threadId
 * @param {boolean} prose whether text is Markdown, as an assistant's is
 * @returns {HTMLElement}
 */
export function renderPart(part, threadId, prose) {
  switch (part.type) {
    case "text":
      if (!prose || part.html === undefined) return plain(part.text);
      // The server renders this with raw HTML escaped and links checked. The page's policy is the second guard.
      return el("div", { className: "prose", innerHTML: part.html });
    case "reasoning":
      return fold("reasoning", part.text, () => [plain(part.text)]);
    case "image":
      return image(part, threadId);
    case "tool":
      return tool(part, threadId);
  }
}

/**
 * A line that builds its content only when it is opened.
 * @param {string} label @param {string} hint @param {() => Node[]} content
 */
export function fold(label, hint, content) {
  const details = el("details", { className: "fold" }, el("summary", {}, el("b", {}, label), ` ${hint.slice(0, 200)}`));
  details.addEventListener("toggle", () => details.append(...content()), { once: true });
  return details;
}

/** @param {string} text */
function plain(text) {
  const block = el("div", { className: "plain" }, text.slice(0, SHOWN_CHARS));
  if (text.length > SHOWN_CHARS) block.append(more(text.length, () => block.replaceChildren(text)));
  return block;
}

/** @param {number} length @param {() => unknown} onclick */
const more = (length, onclick) => el("button", { type: "button", onclick }, `Show all ${count(length, "character")}`);

/** @param {ToolPart} call @param {string} threadId @returns {HTMLElement} */
function tool(call, threadId) {
  const input = readable(call.input);
  const hint = /^\*\*\* \w+ File: (.*)/m.exec(input)?.[1] ?? input;
  return fold(call.output === null ? `${call.name} (no result)` : call.name, hint, () => [
    payload(input, call.inputUrl, call.inputLength),
    ...(call.children ?? []).map((child) => tool(child, threadId)),
    ...(call.output ? [payload(call.output, call.outputUrl, call.outputLength)] : []),
    ...(call.images ?? []).map((part) => renderPart(part, threadId, false)),
  ]);
}

/** Arguments that are only a command read better without their JSON. @param {string} input */
function readable(input) {
  try {
    const values = Object.values(JSON.parse(input));
    return input.startsWith("{") && values.length === 1 && typeof values[0] === "string" ? values[0] : input;
  } catch {
    return input;
  }
}

/** @param {string} text @param {string} [url] @param {number} [length] */
function payload(text, url, length) {
  const block = el("div", {}, code(text));
  const load = () =>
    get(url ?? "")
      .then((response) => response.text())
      .then((all) => block.replaceChildren(code(readable(all))))
      .catch((error) => block.append(el("p", { className: "warning" }, String(error))));
  if (url) block.append(more(length ?? 0, load));
  return block;
}

/** @param {string} text */
function code(text) {
  if (text.length > SHOWN_CHARS || !PATCH.test(text)) return el("pre", {}, text);
  /** @param {string} line */
  const kind = (line) =>
    /^(\*\*\*|@@|\+\+\+|---|diff )/.test(line) ? "hunk" : ({ "+": "added", "-": "removed" }[line[0] ?? ""] ?? "");
  return el(
    "pre",
    { className: "diff" },
    ...text.split("\n").map((line) => el("span", { className: kind(line) }, line)),
  );
}

/** @param {import("../../../../../viewer-types").ImagePart} part @param {string} threadId */
function image(part, threadId) {
  const missing = el("p", { className: "facts" }, `Image, not stored: ${(part.path ?? "").slice(0, 300)}`);
  if (!part.sha256) return missing;
  const picture = el("img", { alt: "Attached image", onload: () => URL.revokeObjectURL(picture.src) });
  // Fetched, since an image element cannot send the token.
  get(`/api/threads/${threadId}/images/${part.sha256}?${new URLSearchParams({ type: part.mediaType ?? "" })}`)
    .then((response) => response.blob())
    .then((blob) => (picture.src = URL.createObjectURL(blob)))
    .catch(() => (picture.alt = "The image could not be loaded"));
  return picture;
}
