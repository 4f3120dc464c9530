// Decides which controls a pointer can reach, and whether a layer lies over the page.

import { attr } from "./builtins.js";
import { shadowOf } from "./changes.js";
import { holds, nearest, rectOf } from "./tree.js";

/** @typedef {import("./tree.js").Box} Box */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./controls.js").Control} Control */
/** @typedef {{left: number, top: number, right: number, bottom: number}} Area */

/**
 * Returns the innermost element at a point of the viewport.
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; el && (inner = shadowOf(el)?.elementFromPoint(x, y)) && inner !== el;) el = inner;
  return el;
}

/**
 * Reports whether a click on the hit element works the wanted one.
 * @param {Element} wanted
 * @param {Element | null} hit
 */
export function leadsTo(wanted, hit) {
  const slotted = wanted.querySelector("slot");
  if (slotted && hit && (hit === /** @type {ShadowRoot} */ (wanted.getRootNode()).host || slotted.assignedElements({ flatten: true }).some((el) => el.contains(hit)))) return true;
  for (let at = /** @type {any} */ (hit); at; at = at.assignedSlot ?? at.parentNode ?? at.host) {
    if (at === wanted || at.control === wanted) return true;
  }
  return false;
}

// The centre first, then places that a badge or a dialog in the middle leaves free.
const probes = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.04, 0.04], [0.96, 0.96]];

/**
 * Looks for a point of the viewport at which a pointer meets the element.
 * @param {Element} el
 * @param {(hit: Element | null) => boolean} [accept]
 * @returns {{point?: {x: number, y: number}, cover?: Element | null}} neither if it is out of view
 */
export function probe(el, accept = (hit) => leadsTo(el, hit)) {
  let cover;
  const rects = [...el.getClientRects()].slice(0, 3);
  if (el.firstElementChild && !rects.some((r) => r.width * r.height > 0)) rects.push(el.firstElementChild.getBoundingClientRect());
  for (const rect of rects) {
    const left = Math.max(rect.left, 0), top = Math.max(rect.top, 0);
    const width = Math.min(rect.right, innerWidth) - left, height = Math.min(rect.bottom, innerHeight) - top;
    if (width < 1 || height < 1) continue;
    for (const [across, down] of probes) {
      const x = left + width * across, y = top + height * down;
      const hit = elementAt(x, y);
      if (accept(hit)) return { point: { x, y } };
      cover ??= hit;
      if (hit && fillsView(hit.getBoundingClientRect())) break;
    }
  }
  return { cover };
}

/** @param {DOMRect} rect */
function fillsView(rect) {
  return rect.width >= innerWidth * 0.9 && rect.height >= innerHeight * 0.8;
}

/**
 * How a box is placed.
 * @typedef {object} Placing
 * @property {Area | null} window where its content shows, if an ancestor clips it
 * @property {Area | null} reach where its content can be scrolled to show, if that is bounded
 * @property {Box | null} float the outermost fixed or absolute box around it
 * @property {Box | null} scroller the innermost box around it that scrolls
 * @property {boolean} fixed
 * @property {boolean} faded
 */

/**
 * @param {Area | null} a
 * @param {Area} b
 * @returns {Area}
 */
function overlap(a, b) {
  return a ? { left: Math.max(a.left, b.left), top: Math.max(a.top, b.top), right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom) } : b;
}

/**
 * @param {Area} outer
 * @param {Area} inner
 */
function encloses(outer, inner) {
  return outer.left <= inner.left && outer.top <= inner.top && outer.right >= inner.right && outer.bottom >= inner.bottom;
}

/** @param {Area} area */
function isEmpty(area) {
  return area.right - area.left <= 1 || area.bottom - area.top <= 1;
}

/**
 * Returns the placing that holds for a box itself.
 * @param {Box} box
 * @param {Map<Box, Placing>} known placings of contents
 * @returns {Placing}
 */
function placingOf(box, known) {
  if (!box.parent) return { window: null, reach: { left: -scrollX - (box.style.direction === "rtl" ? Infinity : 0), top: -scrollY, right: Infinity, bottom: Infinity }, float: null, scroller: null, fixed: false, faded: false };
  const outer = placingInside(box.parent, known);
  const position = box.style.position;
  if (position === "fixed") return { ...outer, window: null, reach: { left: 0, top: 0, right: innerWidth, bottom: innerHeight }, float: outer.float ?? box, scroller: null, fixed: true };
  if (position !== "absolute") return outer;
  const anchor = nearest(box.parent, (b) => !b.parent || b.style.position !== "static" || b.style.transform !== "none") ?? box.parent;
  return { ...placingInside(anchor, known), float: outer.float ?? box, faded: outer.faded };
}

/**
 * @param {Box} box
 * @param {Map<Box, Placing>} known
 * @returns {Placing}
 */
function placingInside(box, known) {
  let placing = known.get(box);
  if (placing) return placing;
  placing = placingOf(box, known);
  if (box.style.opacity === "0") placing = { ...placing, faded: true };
  const overflow = box.style.overflow;
  if (overflow !== "visible" && box.parent && box.tag !== "body" && box.style.display !== "inline" && box.style.display !== "contents") {
    const rect = rectOf(box);
    const bounded = overlap(placing.reach, rect);
    const scrolls = /auto|scroll/.test(overflow) && !isEmpty(bounded);
    placing = { ...placing, window: overlap(placing.window, rect), reach: scrolls ? null : bounded, scroller: scrolls ? box : placing.scroller };
  }
  known.set(box, placing);
  return placing;
}

/**
 * Returns "hidden", "free", "away" (scrolled out of view), or the box that covers it.
 * @param {Tree} tree
 * @param {Control} control
 * @param {Map<Box, Placing>} known
 * @returns {string | Box}
 */
function standing(tree, { box, handle, obstacle }, known) {
  if (handle.veil) return handle.veil.parent && !isEmpty(rectOf(handle.veil.parent)) ? "away" : "hidden";
  let rect = rectOf(handle);
  if (isEmpty(rect) && handle.children.length > 0 && handle.style.overflow === "visible") rect = rectOf(handle.children[0]);
  const placing = placingOf(handle, known);
  const faded = placing.faded || (handle.tag !== "input" && handle.tag !== "select" && handle.style.opacity === "0");
  // Code editors take their input through a text area of no size.
  if (box.tag === "textarea" && !faded && handle.style.position === "absolute" && (isEmpty(rect) || isEmpty(overlap(placing.reach, rect)))) return box.ears.bits ? "away" : "hidden";
  if (faded || isEmpty(overlap(placing.reach, rect))) return "hidden";
  const shown = overlap(overlap(placing.window, rect), { left: 0, top: 0, right: innerWidth, bottom: innerHeight });
  if (isEmpty(shown)) return "away";
  const centre = elementAt((shown.left + shown.right) / 2, (shown.top + shown.bottom) / 2);
  if (centre === handle.el || (centre && leadsTo(handle.el, centre))) return "free";
  const { point, cover } = centre && !centre.contains(handle.el) && encloses(centre.getBoundingClientRect(), rect) ? { point: undefined, cover: centre } : probe(handle.el);
  if (point) return "free";
  const over = cover && tree.boxOf.get(cover);
  if (!over) return "away";
  // A disabled button often lets the pointer through to what holds it.
  if (isDecoration(over, handle) || (obstacle && over.parent && holds(over, handle))) return "free";
  const bar = nearest(over, (b) => /fixed|sticky/.test(b.style.position) && !holds(b, handle));
  const scrollsFree = bar && !placing.fixed && rectOf(bar).height < innerHeight / 3 && canScrollPast(bar, rect);
  return scrollsFree ? "away" : over;
}

/**
 * Reports whether a cover is only the drawn face of a native field.
 * @param {Box} over
 * @param {Box} field
 */
function isDecoration(over, field) {
  return field.tag === "input" && field.parent !== null && field.parent.controls <= 2 && holds(field.parent, over) && over !== field.parent;
}

/**
 * @param {Box} bar
 * @param {DOMRect} rect
 */
function canScrollPast(bar, rect) {
  const { top, bottom } = rectOf(bar);
  const below = document.documentElement.scrollHeight - innerHeight - scrollY;
  return top < innerHeight / 2 ? scrollY > bottom - rect.bottom : below > rect.top - top;
}

/** @param {Box} box */
export function isDialog(box) {
  return box.tag === "dialog" || box.role === "dialog" || box.role === "alertdialog";
}

/**
 * Drops the hidden controls, and marks the covered ones.
 * @param {Tree} tree
 * @param {Control[]} all
 */
export function judgeReach(tree, all) {
  /** @type {Map<Box, Placing>} */
  const known = new Map();
  const judged = all.map((control) => ({ control, stands: standing(tree, control, known) })).filter((j) => j.stands !== "hidden");
  const modal = tree.boxes.findLast((b) => isDialog(b) && (b.el.matches(":modal") || attr(b.el, "aria-modal") === "true") && isShown(b, known));
  const veiled = modal !== undefined || judged.some(({ control, stands }) => typeof stands !== "string" && isBackdrop(stands, control.box));
  const floats = new Set(judged.filter((j) => j.stands === "free").map((j) => placingOf(j.control.handle, known).float));
  floats.delete(null);
  const shaded = shadedScrollers(judged, known);
  for (const { control, stands } of judged) {
    const { box, handle } = control;
    const onTop = modal ? holds(modal, box) : floats.has(placingOf(handle, known).float);
    const behind = stands === "away" ? (veiled && !onTop) || shaded.has(placingOf(handle, known).scroller) : stands !== "free";
    // A disabled button under a list of suggestions may yet send its form, but not one behind a layer.
    if ((behind || box.inert) && (veiled || !control.obstacle)) control.obstacle = "covered";
  }
  const controls = judged.map((j) => j.control);
  const free = controls.filter((c) => c.obstacle !== "covered");
  const inertPage = controls.some((c) => c.box.inert) && free.every((c) => nearest(c.box, (b) => isDialog(b) || b.role === "menu"));
  if (!veiled && !inertPage) return { controls, layer: "", tops: [] };
  const items = free.filter((c) => /^(menuitem|option)/.test(c.role));
  const tops = modal ? [modal] : [...floats].flatMap((b) => b ?? []);
  return { controls, layer: items.length * 2 >= free.length && items.length > 0 ? "menu" : "dialog", tops };
}

/**
 * Returns the scrolling boxes that something covers whole, so that scrolling frees nothing.
 * @param {{control: Control, stands: string | Box}[]} judged
 * @param {Map<Box, Placing>} known
 */
function shadedScrollers(judged, known) {
  /** @type {Set<Box | null>} */
  const shaded = new Set();
  for (const { control, stands } of judged) {
    const { scroller } = placingOf(control.handle, known);
    if (scroller && typeof stands !== "string" && !holds(stands, scroller) && rectOf(stands).height >= rectOf(scroller).height * 0.9 && rectOf(stands).width >= rectOf(scroller).width * 0.9) shaded.add(scroller);
  }
  return shaded;
}

/**
 * @param {Box} box
 * @param {Map<Box, Placing>} known
 */
function isShown(box, known) {
  const placing = placingInside(box, known);
  return !box.invisible && !placing.faded && !isEmpty(overlap(placingOf(box, known).reach, rectOf(box))) && attr(box.el, "aria-hidden") !== "true";
}

/**
 * Reports whether a cover is part of something that lies over the whole viewport.
 * @param {Box} cover
 * @param {Box} covered
 */
function isBackdrop(cover, covered) {
  if (cover.tag === "html") return cover.children.some((b) => b.tag === "body" && b.style.pointerEvents === "none");
  return nearest(cover, (b) => !holds(b, covered) && /fixed|absolute/.test(b.style.position) && fillsView(rectOf(b))) !== null;
}
