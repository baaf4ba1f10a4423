/** Reading the JSON and the JavaScript strings in a tool's input or output. */

/** A number stays as it was written, since a double may not hold it. @param {string} _ @param {unknown} value @param {{ source?: string }} [context] */
const exactly = (_, value, context) => (typeof value === "number" ? (context?.source ?? value) : value);

/** The object or array that a text is, if it is one. @param {string} text @returns {unknown} */
export function parse(text) {
  try {
    return /^\s*[{[]/.test(text) ? JSON.parse(text, exactly) : undefined;
  } catch {
    return undefined;
  }
}

const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*("?)|[{}[\],]/gs;

/** Like `parse`, for a text that the server has cut: what is open at its end is closed. @param {string} text @returns {unknown} */
export function parseStart(text) {
  if (!/^\s*[{[]/.test(text)) return undefined;
  const start = text.replace(/(?<!\\)((?:\\\\)*)\\(?:u[0-9a-f]{0,3})?$/i, "$1");
  let closers = "";
  let quote = "";
  let atComma = { index: 0, closers };
  for (const { 0: token, 1: closed, index } of start.matchAll(TOKEN)) {
    if (token === "{" || token === "[") closers = (token === "{" ? "}" : "]") + closers;
    else if (token === "}" || token === "]") closers = closers.slice(1);
    else if (token === ",") atComma = { index, closers };
    else quote = closed ? "" : '"';
  }
  return parse(start + quote + closers) ?? parse(start.slice(0, atComma.index) + atComma.closers);
}

/** @param {unknown} value @returns {Record<string, unknown>} */
export const fieldsOf = (value) => (value && typeof value === "object" ? { ...value } : {});

/** A string in a script. One that the server has cut has no closing quote. */
export const LITERAL =
  String.raw`"[^"\\]*(?:\\.[^"\\]*)*"?|'[^'\\]*(?:\\.[^'\\]*)*'?|` + "`[^`\\\\]*(?:\\\\.[^`\\\\]*)*`?";

/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", t: "\t", r: "\r", "\n": "" };

/** @param {string} literal */
export const unquote = (literal) =>
  literal
    .slice(1, literal.endsWith(literal.charAt(0)) ? -1 : undefined)
    .replace(/\\(?:u([0-9a-fA-F]{4})|(.))/gs, (_, code, letter) =>
      code ? String.fromCharCode(parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
    );

/** A value with a field on each line, and its strings unescaped. @param {unknown} value @returns {string} */
export function outlined(value, indent = "") {
  if (typeof value === "string")
    return /^gAAAAA[\w=-]{40,}$/.test(value) ? "(encrypted)" : value.replaceAll("\n", `\n${indent}`);
  const entries = Object.entries(fieldsOf(value));
  // Past this depth, the indents would take more room than the values.
  if (!entries.length || indent.length > 24) return JSON.stringify(value);
  const inner = `${indent}  `;
  return entries
    .map(([name, item]) => {
      const text = outlined(item, inner);
      if (Array.isArray(value)) return `- ${text}`;
      return `${name}:${text.includes("\n") || Object.keys(fieldsOf(item)).length ? `\n${inner}` : " "}${text}`;
    })
    .join(`\n${indent}`);
}
