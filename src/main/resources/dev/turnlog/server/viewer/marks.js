import { el } from "./dom.js";

/** @param {string} text @param {string} word */
function placesOf(text, word) {
  const places = [];
  for (let at = word ? text.indexOf(word) : -1; at >= 0; at = text.indexOf(word, at + word.length)) places.push(at);
  return places;
}

/**
 * Marks a hit's words in an element. A hit says where it is in the stored text, and what is shown has no markup or
 * escapes. So this takes the occurrence that has as many before it.
 * @param {HTMLElement} shown @param {string} stored @param {number} at @param {string} words
 * @returns {HTMLElement | undefined} the first mark, unless the words are not shown
 */
export function mark(shown, stored, at, words) {
  for (const old of document.querySelectorAll("main mark")) old.replaceWith(...old.childNodes);
  const places = placesOf(shown.textContent ?? "", words);
  const start = places[placesOf(stored.slice(0, at), words).length] ?? places.at(-1);
  if (start === undefined) return undefined;
  const walker = document.createTreeWalker(shown, NodeFilter.SHOW_TEXT);
  /** @type {Range[]} */
  const ranges = [];
  for (let passed = 0; passed < start + words.length && walker.nextNode();) {
    const node = walker.currentNode;
    const length = node.nodeValue?.length ?? 0;
    if (passed + length > start) {
      const range = new Range();
      range.setStart(node, Math.max(0, start - passed));
      range.setEnd(node, Math.min(length, start + words.length - passed));
      ranges.push(range);
    }
    passed += length;
  }
  return ranges.map((range) => {
    const element = el("mark", { tabIndex: -1 });
    range.surroundContents(element);
    return element;
  })[0];
}

/** A phrase may have markup inside it. Its first word is the next best to mark. @param {string} words */
export const firstWord = (words) => /[\p{L}\p{N}]+/u.exec(words)?.[0] ?? "";
