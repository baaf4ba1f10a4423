import { options } from "./inputs.js";
import { fieldsOf, outlined } from "./json.js";

/** Takes a tool's output out of the JSON that Codex or a script has put around it. */

/** @typedef {import("../../../../../viewer-types").Block} Block */

const HEADER =
  /^((?:(?:Chunk ID|Wall time|Process|Exit code|Original token count|Total output lines|Script)\b.*\n)+)Output:\n+/;
const COMMAND_TOOL = /^(exec_command|write_stdin|(local_)?shell(_command)?|CommandExecution)$/;
const DIFF = /^(\*\*\* Begin Patch|diff --git |--- .*\n\+\+\+ )/m;

/** @param {string} name @param {string} text @param {(text: string) => unknown} parse @returns {Block[]} */
export function outputBlocks(name, text, parse) {
  const [header = "", said = ""] = HEADER.exec(text) ?? [];
  const body = text.slice(header.length);
  /** @type {Block[]} */
  const facts = said ? [{ kind: "facts", text: said.trim().replaceAll("\n", " · ") }] : [];
  const value = parse(body);
  // JSON that a command has printed stays as it is.
  const wrapped = !header && /^\{"(output|metadata)":/.test(body);
  if (COMMAND_TOOL.test(name) && !wrapped) return [printed(body), ...facts];
  if (value !== undefined) return [...unwrapped(value), ...facts];
  // A script prints each of its results on a line.
  const lines = body.split("\n").map((line) => {
    const result = line.includes("\\n") ? parse(line) : undefined;
    return result === undefined
      ? line
      : unwrapped(result)
          .map((block) => block.text)
          .join("\n");
  });
  return [printed(lines.join("\n")), ...facts];
}

/** @param {string} text @returns {Block} */
const printed = (text) => ({ kind: DIFF.test(text) ? "patch" : "text", text });

/** @param {unknown} value @returns {Block[]} */
function unwrapped(value) {
  const { output, metadata, ...rest } = fieldsOf(value);
  if (typeof output === "string") return [printed(output), ...options({ ...fieldsOf(metadata), ...rest })];
  const content = Array.isArray(value) ? value : rest.content;
  const texts = Array.isArray(content) ? content.map((item) => fieldsOf(item).text) : [];
  return [
    printed(texts.length && texts.every((text) => typeof text === "string") ? texts.join("\n") : outlined(value)),
  ];
}
