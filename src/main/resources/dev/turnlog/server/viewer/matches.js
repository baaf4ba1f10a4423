import { get } from "./api.js";

/** Finds the places of a hit's words within one message. */

/** @typedef {{ part: string, field: string, text: string, url?: string }} Field */

/** The texts that a search can find. @param {import("../../../../../viewer-types").Part[]} parts @returns {Field[]} */
const fieldsOf = (parts, prefix = "") =>
  parts.flatMap((part, index) => {
    const address = `${prefix}${index}`;
    if (part.type === "text") return [{ part: address, field: "text", text: part.text }];
    if (part.type !== "tool") return [];
    return [
      { part: address, field: "tool_input", text: part.input, url: part.inputUrl },
      ...fieldsOf(part.children ?? [], `${address}.`),
      { part: address, field: "tool_output", text: part.output ?? "", url: part.outputUrl },
    ];
  });

/** After the last place comes the first. @param {import("../../../../../viewer-types").Message} message @param {import("../../../../../viewer-types").Goal} hit @returns {Promise<import("../../../../../viewer-types").Goal | undefined>} */
export async function nextPlace(message, hit) {
  const fields = fieldsOf(message.parts);
  const current = fields.findIndex(({ part, field }) => part === hit.part && (field === "text" || field === hit.field));
  const pattern = new RegExp((hit.word ?? "").replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "giu");
  pattern.lastIndex = current < 0 ? 0 : Number(hit.at) + (hit.word?.length ?? 0);
  // A search that fails sets the pattern back to the start, for the next field.
  for (const { part, field, text, url } of [...fields.slice(Math.max(0, current)), ...fields.slice(0, current + 1)]) {
    const found = pattern.exec(url ? await get(url, (response) => response.text()) : text);
    if (found) return { message: hit.message, part, field, at: `${found.index}`, word: found[0] };
  }
  return undefined;
}
