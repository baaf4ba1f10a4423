import { fieldsOf, LITERAL, outlined, unquote } from "./json.js";

/** Finds the commands, patches and plans in a tool's input. It goes by shape, since each era has other names. */

/** @typedef {import("../../../../../viewer-types").Block} Block */

const PATCH = "*** Begin Patch";
const SHELL = /^(.*[/\\])?((ba|z|da|k|fi)?sh|pwsh|powershell|cmd)(\.exe)?$/i;
const SHELL_TOOL = /^(exec_command|(local_)?shell(_command)?|container\.exec|unified_exec)$/;
const SCRIPT_TOOL = /^(exec|js_repl)$/;

/** @param {string} name @param {string} text @param {unknown} value the text as JSON, if it is that @returns {Block[]} */
export function inputBlocks(name, text, value) {
  if (value === undefined) {
    if (SCRIPT_TOOL.test(name)) return script(text);
    return SHELL_TOOL.test(name) || text.startsWith(PATCH) ? command(text) : [{ kind: "text", text }];
  }
  if (Array.isArray(value) && SHELL_TOOL.test(name)) return command(value);
  const fields = fieldsOf(value);
  for (const [field, given] of Object.entries(fields)) {
    const isPatch = typeof given === "string" && given.startsWith(PATCH);
    const found =
      isPatch || /^(cmd|command)$/.test(field)
        ? command(given)
        : field === "plan"
          ? plan(given)
          : field === "changes"
            ? changes(given)
            : [];
    if (!found.length) continue;
    delete fields[field];
    return [...found, ...options(fields)];
  }
  const patch = /patch/i.test(name) ? changes(value) : [];
  return patch.length ? patch : [{ kind: "text", text: outlined(value) }];
}

/** @param {Record<string, unknown>} fields @returns {Block[]} */
export function options(fields) {
  const text = Object.entries(fields)
    .map(([name, value]) => `${name}: ${outlined(value)}`)
    .join(" · ");
  return text ? [{ kind: "facts", text }] : [];
}

/** @param {unknown} given a line, or a list of words @returns {Block[]} */
function command(given) {
  const line = Array.isArray(given) ? typed(given.map(String)) : typeof given === "string" ? unwrapped(given) : "";
  const start = /^\s*(\*\*\* Begin Patch|(cd .* && )?apply_?patch\b)/.test(line) ? line.indexOf(PATCH) : -1;
  if (start < 0) return line ? [{ kind: "command", text: line }] : [];
  const [, patch = line.slice(start), rest = ""] = /^(.*^\*\*\* End Patch)(.*)/ms.exec(line.slice(start)) ?? [];
  /** @type {Block[]} */
  const blocks = [{ kind: "patch", text: patch }];
  return start ? [...blocks, { kind: "facts", text: `${line.slice(0, start)}…${rest}` }] : blocks;
}

/** The script that a shell is given, else the words as one would type them. @param {string[]} words */
function typed(words) {
  const last = words.at(-1) ?? "";
  if (last.startsWith(PATCH) || (SHELL.test(words[0] ?? "") && /^(-l?c|-Command|\/c)$/i.test(words.at(-2) ?? "")))
    return last;
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}

/** cc-web saves a command with its shell around it. @param {string} line */
const unwrapped = (line) => /^\S*sh -l?c '([^']*)'$/.exec(line)?.[1] ?? line;

/** @param {unknown} given @returns {Block[]} */
function plan(given) {
  const items = Array.isArray(given) ? given.map(fieldsOf).filter((item) => typeof item.step === "string") : [];
  const steps = items.map((item) => ({ step: String(item.step), status: String(item.status ?? "pending") }));
  return steps.length ? [{ kind: "plan", text: steps.map(({ step }) => step).join("\n"), steps }] : [];
}

/** @type {Record<string, string>} */
const VERBS = { add: "Add", delete: "Delete", update: "Update" };

/** Codex gives a patch's changes by path, and cc-web as a list. @param {unknown} given @returns {Block[]} */
function changes(given) {
  const files = Object.entries(fieldsOf(given)).map(([key, item]) => {
    const { path = key, type, kind, unified_diff, diff, content, move_path } = fieldsOf(item);
    const verb = VERBS[String(type ?? fieldsOf(kind).type ?? kind)];
    const whole = typeof content === "string" ? content.replace(/^(?=.|\n)/gm, verb === "Add" ? "+" : "-") : "";
    return (
      verb &&
      `*** ${verb} File: ${path}\n${move_path ? `*** Move to: ${move_path}\n` : ""}${unified_diff ?? diff ?? whole}`.trimEnd()
    );
  });
  return files[0] ? [{ kind: "patch", text: files.filter(Boolean).join("\n") }] : [];
}

const STRINGS = new RegExp(LITERAL, "gs");
const ELIDED = '"…the patch above…"';
const QUOTED_COMMANDS = new RegExp(String.raw`\b(?:cmd|command)["']?\s*:\s*(${LITERAL})`, "gs");
const STEPS = new RegExp(String.raw`\bstep["']?\s*:\s*(${LITERAL})\s*,\s*["']?status["']?\s*:\s*(${LITERAL})`, "gs");

/** In code mode the commands, patches and plans are strings in a script. They come first, and then the script. @param {string} source */
function script(source) {
  /** @type {Block[]} */
  const patches = [];
  const text = source.replace(STRINGS, (literal) => {
    const found = literal.includes(PATCH) ? command(unquote(literal).trimStart()) : [];
    patches.push(...found.filter((block) => block.kind === "patch"));
    return found[0]?.kind === "patch" ? ELIDED : literal;
  });
  const commands = [...text.matchAll(QUOTED_COMMANDS)].flatMap(([, literal = ""]) =>
    literal === ELIDED ? [] : command(unquote(literal)),
  );
  const steps = [...text.matchAll(STEPS)].map(([, step = "", status = ""]) => ({
    step: unquote(step),
    status: unquote(status),
  }));
  return /** @type {Block[]} */ ([...commands, ...patches, ...plan(steps), { kind: "text", text }]);
}

/** The paths that the patches among these blocks name. @param {Block[]} blocks */
export const filesIn = (blocks) =>
  blocks.flatMap(({ kind, text }) =>
    kind === "patch" ? [...text.matchAll(/^\*\*\* \w+ File: (.+)/gm)].map(([, path = ""]) => path) : [],
  );
