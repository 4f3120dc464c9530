/** @import { Content, Detail } from "./types" */
import { h } from "./dom.js";

/** @param {Document} page */
function readRun(page) {
  const text = (/** @type {string} */ id) => page.getElementById(id)?.textContent ?? "";
  /** @type {Content} */
  const content = JSON.parse(text("content"));
  /** @type {string[] | undefined} */
  let lines;
  return { ...content, source: text("content"), details: () => (lines ??= text("details").split("\n")) };
}

export let run = readRun(document);

/**
 * Takes the run from a newer copy of the page, and reports whether it differs.
 * @param {string} markup
 */
export function updateRun(markup) {
  const before = run.source;
  run = readRun(new DOMParser().parseFromString(markup, "text/html"));
  return run.source !== before;
}

/**
 * @param {number} state
 * @returns {Detail}
 */
export function detailOf(state) {
  return JSON.parse(run.details()[state]);
}

/** @param {string} name */
export function pictureSource(name) {
  const embedded = document.getElementById(`picture-${name}`)?.textContent;
  return embedded === undefined ? `pictures/${name}.jpg` : `data:image/jpeg;base64,${embedded}`;
}

/**
 * @param {string} name
 * @param {string} alt
 */
export function picture(name, alt) {
  const image = h("img", { alt, loading: "lazy", src: pictureSource(name) });
  image.addEventListener("error", () => image.replaceWith(h("span", "note", "This picture is in the pictures folder, which is not beside the report.")));
  return image;
}

/** @type {Map<string, HTMLImageElement>} */
const miniatures = new Map();
// The browser's own lazy loading does not hold back a picture that is inside the page.
const nearing = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting || !(target instanceof HTMLImageElement)) continue;
    nearing.unobserve(target);
    target.src = pictureSource(target.dataset.name ?? "");
  }
});

/**
 * Returns the one small image of a picture, which loads when it comes into view.
 * @param {string} name
 */
export function miniature(name) {
  const image = miniatures.get(name) ?? h("img", { alt: "", decoding: "async", "data-name": name });
  if (!image.src) nearing.observe(image);
  miniatures.set(name, image);
  return image;
}

/** @param {number} state */
export function stateLink(state) {
  const place = run.map.states[state];
  return h("a", { href: `#map/${place.id}` }, place.title, " ", h("span", "id", place.id.slice(0, 4)));
}
