// Tells the driver what a screenshot will show and where, so that it can paint over
// secrets. The secrets themselves never enter the page.

import { aim, controlAt } from "./aim.js";
import { selectAll } from "./builtins.js";
import { MAX_BOXES, readTree, rectOf, shownText } from "./tree.js";

/** @param {DOMRect} rect */
function areaOf({ x, y, width, height }) {
  return { x, y, width, height };
}

/** @param {{top: number, bottom: number}} rect */
function isInView({ top, bottom }) {
  return bottom > 0 && top < innerHeight;
}

/**
 * Reports whether some of an element may be in view. One of no height may hold what is.
 * @param {Element} el
 */
function mayShow(el) {
  const rect = el.getBoundingClientRect();
  return rect.height === 0 || isInView(rect);
}

// Not even a toast fits between points that are this far apart down, and four times as far across.
const GRID = 32;

/** Returns the elements that hold something on top of the page, such as a dialog that a row out of view has opened. */
function holdersOfShown() {
  const holders = new Set();
  for (let x = GRID / 2; x < innerWidth; x += GRID * 4) {
    for (let y = GRID / 2; y < innerHeight; y += GRID) {
      for (let el = document.elementFromPoint(x, y); el && !holders.has(el); el = el.parentElement) holders.add(el);
    }
  }
  return holders;
}

/**
 * Returns the texts in view, each with the area of its block.
 * @param {string[]} selectors what to mask whatever it says
 */
export function textsInView(selectors) {
  // An observation leaves out the middle of a long run, but a picture may show it.
  const huge = document.getElementsByTagName("*").length > MAX_BOXES;
  const [ends, holders] = huge ? [6, holdersOfShown()] : [Infinity, new Set()];
  const tree = readTree({ first: ends, last: ends, boxes: Infinity, also: (el) => holders.has(el) || mayShow(el) });
  const masked = new Set(selectors.flatMap((selector) => tree.roots.flatMap((root) => [...selectAll(root, selector)])));
  const MAX_BLOCK_TEXT = 100000;
  return tree.boxes.flatMap((box) => {
    const { el, tag } = box;
    const rect = rectOf(box);
    if (!isInView(rect)) return [];
    const field = tag === "input" || tag === "textarea" || tag === "select";
    const always = masked.has(el) || (tag === "input" && el.type === "password" && el.value !== "");
    const text = field ? el.value : box.inline ? "" : shownText(box, MAX_BLOCK_TEXT, (b) => (b.inline ? undefined : "")).trim();
    return text || always ? [{ text, always, ...areaOf(rect) }] : [];
  });
}

/**
 * Brings a control into view, and returns its area.
 * @param {number} index
 */
export function showControl(index) {
  aim(index, false);
  return shownArea(index);
}

/**
 * Returns the area of a control, or of what shows it on hovering.
 * @param {number} index
 */
export function shownArea(index) {
  const handle = controlAt(index)?.handle;
  const shown = handle?.veil && !handle.el.checkVisibility() ? handle.veil.parent : handle;
  return shown ? areaOf(shown.el.getBoundingClientRect()) : {};
}
