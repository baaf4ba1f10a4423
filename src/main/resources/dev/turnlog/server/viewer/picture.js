import { get, threadPath } from "./api.js";
import { button, el, facts, find } from "./dom.js";

const dialog = find("#picture", HTMLDialogElement);
/** Frees an image's bytes once its element has gone. @type {FinalizationRegistry<string>} */
const loaded = new FinalizationRegistry((url) => URL.revokeObjectURL(url));

/** It opens as large as the window allows, and a click gives its true size. @param {string} src */
function enlarge(src) {
  const image = el("img", { src, alt: "The image, enlarged" });
  const actual = button("Actual size", () => (actual.ariaPressed = String(image.classList.toggle("actual"))));
  image.onclick = () => actual.click();
  dialog.replaceChildren(
    el(
      "div",
      { className: "tools" },
      button("Close", () => dialog.close()),
      actual,
    ),
    image,
  );
  dialog.showModal();
}

/** @param {import("../../../../../viewer-types").ImagePart} part @param {string} threadId @returns {HTMLElement} */
export function picture(part, threadId) {
  if (!part.sha256) return facts(`Image, not stored: ${(part.path ?? "").slice(0, 300)}`);
  const image = el("img", { alt: "Attached image" });
  // Fetched, since an image element cannot send the token.
  get(
    `${threadPath(threadId)}/images/${part.sha256}?${new URLSearchParams({ type: part.mediaType ?? "" })}`,
    (response) => response.blob(),
  )
    .then((blob) => loaded.register(image, (image.src = URL.createObjectURL(blob))))
    .catch(() => (image.alt = "The image could not be loaded"));
  return el(
    "button",
    { type: "button", className: "picture", title: "Enlarge", onclick: () => enlarge(image.src) },
    image,
  );
}
