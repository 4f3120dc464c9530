// Finds the point at which real input meets a control.

import { changes } from "./changes.js";
import { isChecked } from "./fields.js";
import { SCROLL } from "./listeners.js";
import { endlessScroller, frameNumber, latest, outline, survey } from "./observe.js";
import { leadsTo, probe } from "./reach.js";
import { nearest } from "./tree.js";
import { enter, work } from "./work.js";

/** @typedef {import("./controls.js").Control} Control */

/**
 * @typedef {object} Aim
 * @property {string} [miss] why there is no point: "changed", "gone", "disabled" or "covered"
 * @property {number} [x]
 * @property {number} [y]
 * @property {boolean} [hover] the point only shows the control: hover there and aim again
 * @property {boolean} [scrolled] the app is yet to hear of the scrolling: let it settle and aim again
 * @property {boolean} [checked]
 * @property {boolean} [native] whether the browser itself drags the control
 */

/** Reports whether the controls are no longer those of the latest observation. */
export function hasChanged() {
  if (!latest.survey) return true;
  if (!changes.dirty) return false;
  const now = survey();
  if (outline(now) !== outline(latest.survey)) return true;
  latest.survey = now;
  changes.dirty = false;
  return false;
}

/**
 * Returns a control of the latest observation, or the one that was rendered in its place.
 * @param {number} index
 * @returns {Control | undefined}
 */
export function controlAt(index) {
  const seen = latest.survey;
  const control = seen?.controls[index];
  if (!seen || !control || control.box.el.isConnected) return control;
  const keyOf = (/** @type {typeof seen.widgets[0]} */ w) => [w.role, w.label, w.field, w.path].join();
  const key = keyOf(seen.widgets[index]);
  const nth = seen.widgets.slice(0, index).filter((w) => keyOf(w) === key).length;
  const now = survey();
  return now.controls.filter((_, i) => keyOf(now.widgets[i]) === key)[nth];
}

/**
 * Returns a point on the element, and scrolls to it if need be.
 * @param {Element} el
 * @param {(hit: Element | null) => boolean} [accept]
 */
function pointOn(el, accept) {
  let { point } = probe(el, accept);
  for (const block of /** @type {const} */ (["center", "start", "end"])) {
    if (point) break;
    el.scrollIntoView({ block, inline: "center", behavior: "instant" });
    work.needsFrame ||= changes.watchesView;
    point = probe(el, accept).point;
  }
  return point;
}

/**
 * Returns the next element to hover so that a control shows, if it does not yet.
 * @param {Control} control
 */
function hoverHostOf({ handle }) {
  let host = null;
  for (let box = /** @type {typeof handle | null} */ (handle); box?.veil; box = box.parent) {
    if (!box.hoverHost) continue;
    const before = box.el.previousElementSibling;
    const candidate = box.el.parentElement?.closest(box.hoverHost) ?? (before?.matches(box.hoverHost) ? before : box.parent?.el);
    if (candidate && !candidate.matches(":hover")) host = candidate;
  }
  return host;
}

/**
 * @param {number} index
 * @param {boolean} verify whether to make sure that the observation still holds
 * @returns {Aim}
 */
export function aim(index, verify) {
  enter(0);
  if (verify && hasChanged()) return { miss: "changed" };
  const control = controlAt(index);
  if (!control) return { miss: "gone" };
  const { box, handle } = control;
  if (box.el.matches(":disabled,[aria-disabled=true]")) return { miss: "disabled" };
  const host = hoverHostOf(control);
  const hostPoint = host && pointOn(host);
  if (hostPoint) return { ...hostPoint, hover: true };
  if (handle.veil) for (const animation of handle.veil.el.getAnimations({ subtree: true })) finish(animation);
  const before = handle.el.getBoundingClientRect();
  const point = pointOn(handle.el, (hit) => leadsTo(handle.el, hit) && !belongsToInner(control, hit)) ?? pointOn(handle.el);
  // A virtual list shuns the pointer while it scrolls, and draws its rows anew.
  const scrolled = handle.el.getBoundingClientRect().top !== before.top && hearsScrolling(handle);
  work.needsFrame ||= scrolled;
  const facts = { checked: isChecked(box.el), native: box.el.closest("[draggable=true]") !== null };
  return point ? { ...point, ...facts, scrolled } : { miss: "covered", ...facts };
}

/** @param {import("./tree.js").Box} box */
function hearsScrolling(box) {
  return Boolean(window.onscroll || latest.survey?.tree.globalEars.some((ears) => ears.bits & SCROLL) || nearest(box, (b) => b.ears.bits & SCROLL));
}

/**
 * Reports whether a hit would work a control inside the wanted one, such as a link in a row.
 * @param {Control} control
 * @param {Element | null} hit
 */
function belongsToInner({ box, handle }, hit) {
  const inner = hit?.closest("a[href],button,input,select,textarea,[role=treeitem],[role=menuitem]");
  return Boolean(inner) && inner !== box.el && handle.el.contains(inner ?? null);
}

/**
 * Takes an animation to its end, if it has one.
 * @param {Animation} animation
 */
export function finish(animation) {
  if (animation.playState !== "running" || animation.playbackRate === 0 || animation.timeline !== document.timeline) return false;
  if (!Number.isFinite(animation.effect?.getComputedTiming().endTime)) return false;
  animation.finish();
  return true;
}

/** @param {number} number */
export function frameElement(number) {
  return latest.survey?.frames.find((box) => frameNumber(box.el) === number)?.el;
}

/**
 * Turns a point of an embedded document into one of this document.
 * @param {number} number
 * @param {number} x
 * @param {number} y
 * @param {boolean} reach whether to scroll there, and make sure that nothing covers it
 * @returns {Aim}
 */
export function throughFrame(number, x, y, reach) {
  const el = frameElement(number);
  if (!el) return { miss: "gone" };
  const place = () => {
    const rect = el.getBoundingClientRect(), style = getComputedStyle(el);
    const scale = rect.width / el.offsetWidth;
    return { x: rect.left + (el.clientLeft + parseFloat(style.paddingLeft) + x) * scale, y: rect.top + (el.clientTop + parseFloat(style.paddingTop) + y) * scale };
  };
  const hits = () => /** @type {Document} */ (el.getRootNode()).elementFromPoint(place().x, place().y) === el;
  if (!reach || hits()) return place();
  el.scrollIntoView({ block: "center", behavior: "instant" });
  if (!hits()) scrollBy({ top: place().y - innerHeight / 2, behavior: "instant" });
  return hits() ? place() : { miss: "covered" };
}

/** Scrolls to the end of what loads more there. */
export function scrollToEnd() {
  enter(0);
  const el = (latest.survey && endlessScroller(latest.survey)) ?? document.scrollingElement;
  el?.scrollTo({ top: el.scrollHeight, behavior: "instant" });
  work.needsFrame = true;
}
