import { linkTo } from "./address.js";
import { el } from "./dom.js";
import { Fold } from "./fold.js";
import { Payload } from "./payload.js";
import { arrange, redraw } from "./redraw.js";
import { count, duration, endOf, nameOf } from "./words.js";

/** @typedef {import("../../../../../viewer-types").ToolPart} ToolPart */

/** cc-web saves a call under an id of its own. @param {ToolPart} call */
export const idOf = (call) => call.native?.callId ?? call.callId;

/** The paths that the patches among these blocks name. @param {ToolPart["inputBlocks"]} blocks */
const filesIn = (blocks) =>
  blocks.flatMap(({ kind, text }) =>
    kind === "patch" ? [...text.matchAll(/^\*\*\* \w+ File: (.+)/gm)].map(([, path = ""]) => path) : [],
  );

/** What a call does, in a line. @param {ToolPart} call @returns {{ hint: string, files: string[] }} */
function gistOf({ inputBlocks: blocks, files, children = [] }) {
  const known = [...(files ?? []), ...children.flatMap((child) => child.files ?? [])];
  const paths = [...new Set(known.length ? known : filesIn(blocks))].map((path) => endOf(path, 1));
  const first = blocks[0];
  if (paths.length)
    return { hint: (paths.length > 1 ? `${count(paths.length, "file")}: ` : "") + paths.join(", "), files: paths };
  if (first?.kind !== "plan") return { hint: (first?.text ?? "").slice(0, 300).replace(/\s+/g, " "), files: [] };
  const done = first.steps.filter(({ status }) => status === "completed").length;
  const now = first.steps.find(({ status }) => status === "in_progress");
  return { hint: `${done} of ${first.steps.length} done${now ? `: ${now.step}` : ""}`, files: [] };
}

/** @param {ToolPart} call */
function outcomeOf({ status, exitCode, durationMs, output, children = [] }) {
  const inside = children.filter((child) => child.status === "failed").length;
  const failed = status === "failed" || status === "declined";
  const words = [
    failed && `✗ ${status}`,
    !failed && inside > 0 && `✗ ${inside} failed inside`,
    status === "running" ? status : output === null && !failed && "no result",
    exitCode && `exit ${exitCode}`,
    (durationMs || (failed && durationMs !== null)) && duration(durationMs ?? 0),
  ];
  return el("span", { className: `outcome${failed || inside ? " failed" : ""}` }, words.filter(Boolean).join(" · "));
}

/** A tool call. It lasts while its output arrives and when cc-web saves it, so it stays open and scrolled. */
export class Call {
  /** @type {ToolPart | undefined} */
  call;
  /** @type {{ input: Payload, output: Payload } | undefined} */
  #payloads;
  #name = "";
  #drawn = "";

  /** @param {import("../../../../../viewer-types").Reading} reading @param {import("./parts.js").Parts} inner for a script's calls and for images */
  constructor(reading, inner) {
    this.reading = reading;
    this.inner = inner;
    this.fold = new Fold(reading.open, () => this.#build());
    this.element = this.fold.element;
  }

  /** @param {ToolPart} call @param {string} name @param {string} entryKey */
  update(call, name, entryKey) {
    const agent = call.concernsAgent ? this.#agentOf(call) : undefined;
    const drawn = JSON.stringify([call, agent?.threadId]);
    this.call = call;
    this.#name = entryKey;
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;
    const { hint, files } = gistOf(call);
    const { continues } = call;
    const { threadId, view } = this.reading;
    redraw(
      this.fold.summary,
      el("b", {}, call.name),
      continues &&
        el(
          "a",
          { className: "hint", href: linkTo(threadId, view, continues.messageId, { call: continues.callId }) },
          continues.command || "its command",
        ),
      !(continues && /^\W*$|session_id/.test(hint)) &&
        el("span", { className: files.length ? "hint files" : "hint" }, hint),
      agent && el("a", { href: linkTo(agent.threadId) }, nameOf(agent)),
      outcomeOf(call),
    );
    this.fold.refresh(name);
  }

  /** The sub-agent that a call starts or speaks to. @param {ToolPart} call */
  #agentOf({ input, output }) {
    return this.reading.outline.subAgent(
      ...[...`${output}${input}`.matchAll(/"([\w/-]{1,200})"(?!:)|Id: (\w+)/g)].map(([, name, id]) => name ?? id),
    );
  }

  #build() {
    const { call } = this;
    if (!call) return;
    this.#payloads ??= { input: new Payload(), output: new Payload() };
    const { input, output } = this.#payloads;
    const inner = this.inner.update(
      [...(call.children ?? []), ...(call.images ?? call.native?.images ?? [])],
      this.#name,
    );
    arrange(this.fold.body, [input.element, ...inner, output.element]);
    input.update({ text: call.input, blocks: call.inputBlocks, url: call.inputUrl, length: call.inputLength });
    output.update({
      text: call.output ?? "",
      blocks: call.outputBlocks,
      url: call.outputUrl ?? (call.cutByCcWeb ? call.native?.outputUrl : undefined),
      length: call.outputLength ?? call.native?.outputLength,
      cutByCcWeb: call.cutByCcWeb,
    });
  }

  /** @param {import("../../../../../viewer-types").Goal} goal @returns {Promise<HTMLElement>} */
  async reveal({ field, at, word }) {
    this.fold.open();
    const payload = field === "tool_output" ? this.#payloads?.output : this.#payloads?.input;
    return (word && (await payload?.reveal(Number(at), word))) || this.fold.summary;
  }
}
