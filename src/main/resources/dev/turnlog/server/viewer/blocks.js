import { el } from "./dom.js";

/** A longer diff has too many lines to give each an element. */
const COLORED_CHARS = 1 << 18;

/** @type {Record<string, string>} */
const BOXES = { completed: "☑", in_progress: "▶" };

/** @param {import("../../../../../viewer-types").Block} block @returns {HTMLElement} */
export function drawBlock(block) {
  const { text } = block;
  if (block.kind === "facts") return el("p", { className: "facts" }, text);
  if (block.kind === "plan") {
    const steps = block.steps.map(({ step, status }) =>
      el(
        "li",
        { className: status === "completed" ? "done" : "" },
        el("span", { role: "img", ariaLabel: status.replace("_", " ") }, BOXES[status] ?? "☐"),
        ` ${step}`,
      ),
    );
    return el("ul", { className: "checklist" }, ...steps);
  }
  const box = el("pre", { className: block.kind === "patch" ? "diff" : block.kind, tabIndex: 0 });
  if (block.kind !== "patch" || text.length > COLORED_CHARS) box.append(text);
  else
    text
      .split(/(?<=\n)/)
      .forEach((line, index, all) =>
        box.append(el("span", { className: namesFile(all, index) ? "hunk" : kindOf(line) }, line)),
      );
  return box;
}

/** A unified diff names a file in two lines before a hunk. Elsewhere `--- a` removes the line `-- a`. @param {string[]} lines @param {number} index */
const namesFile = (lines, index) =>
  !lines[0]?.startsWith("***") &&
  [index, index - 1].some((first) =>
    ["--- ", "+++ ", "@@"].every((start, step) => lines[first + step]?.startsWith(start)),
  );

/** @param {string} line */
function kindOf(line) {
  if (/^(\*\*\* \w+ File:|diff )/.test(line)) return "file";
  return /^(\*\*\*|@@)/.test(line) ? "hunk" : ({ "+": "added", "-": "removed" }[line.charAt(0)] ?? "");
}
