// Puts an observation together, in the JSON form of ui.Observation.

import { attr, line, selectAll } from "./builtins.js";
import { changes } from "./changes.js";
import { findControls, keysNamedBy } from "./controls.js";
import { inputOf, isChecked, optionsEach, valueOf } from "./fields.js";
import { findForms } from "./forms.js";
import { SCROLL } from "./listeners.js";
import { contextOf, findLists } from "./lists.js";
import { classesOf, givenName, labelOf, pathOf, scopeOf, testIdOf, textOf } from "./names.js";
import { judgeReach } from "./reach.js";
import { MAX_BOXES, holds, nearest, readTree, rectOf, shownText } from "./tree.js";

/** @typedef {import("./tree.js").Box} Box */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./controls.js").Control} Control */

/**
 * One reading of the document. Each control has the widget of the same index.
 * @typedef {object} Survey
 * @property {Tree} tree
 * @property {Control[]} controls
 * @property {ReturnType<typeof widgetOf>[]} widgets
 * @property {ReturnType<typeof findLists>} lists
 * @property {ReturnType<typeof findForms>} forms
 * @property {string} layer
 * @property {Box[]} tops the boxes that make up the layer
 * @property {string[]} present
 * @property {Box[]} frames
 */

const MAX_HEADINGS = 5;
const MAX_TEXT = 20000;
const MAX_FRAMES = 10;
// More controls than this are more rows of the same.
const MAX_CONTROLS = 1500;
// A document that is too big is read again with shorter runs, so that what follows its bulk is seen too.
const RUNS = [{ first: 200, last: 20 }, { first: 48, last: 12 }, { first: 24, last: 6 }, { first: 6, last: 3 }];

export const latest = {
  /** @type {Survey | null} what the driver was last told */
  survey: null,
  /** @type {string[]} the config's selectors */
  selectors: [],
};

/** Reads as much of the document as the limits allow, and finds its controls. */
function readControls() {
  for (let i = 0; ; i++) {
    const shortest = i === RUNS.length - 1;
    const tree = readTree({ ...RUNS[i], boxes: MAX_BOXES });
    if (tree.boxes.length === MAX_BOXES && !shortest) continue;
    const matched = latest.selectors.map((selector) => ({
      selector, boxes: tree.roots.flatMap((root) => [...selectAll(root, selector)]).flatMap((el) => tree.boxOf.get(el) ?? []),
    }));
    const all = findControls(tree, new Set(matched.flatMap((m) => m.boxes)));
    if (all.length <= MAX_CONTROLS || shortest) return { tree, matched, all: all.slice(0, MAX_CONTROLS) };
  }
}

/**
 * Reads the document.
 * @returns {Survey}
 */
export function survey() {
  const { tree, matched, all } = readControls();
  const lists = findLists(tree);
  const { controls, layer, tops } = judgeReach(tree, all);
  const forms = findForms(tree, controls);
  const options = optionsEach(controls);
  const widgets = controls.map((control) => widgetOf(tree, control, matched, options));
  for (const { form, input } of widgets) {
    if (form && input?.rejected) Object.assign(forms[form - 1], { rejected: true, complaint: forms[form - 1].complaint ?? input.complaint });
  }
  const present = matched.filter((m) => m.boxes.some(isVisible)).map((m) => m.selector);
  const frames = tree.boxes.filter((b) => (b.tag === "iframe" || b.tag === "frame") && isVisible(b) && rectOf(b).height > 10).slice(0, MAX_FRAMES);
  return { tree, controls, widgets, lists, forms, layer, tops, present, frames };
}

/** @param {Box} box */
function isVisible(box) {
  const { width, height } = rectOf(box);
  return !box.invisible && width > 0 && height > 0;
}

/**
 * @param {Tree} tree
 * @param {Control} control
 * @param {{selector: string, boxes: Box[]}[]} matched
 * @param {number} options the most to list
 */
function widgetOf(tree, control, matched, options) {
  const { box, field } = control;
  const { el } = box;
  const labelled = nearest(box.parent, (b) => b.el.hasAttribute("aria-label") || b.el.hasAttribute("aria-labelledby") || b.tag === "fieldset");
  const legend = labelled?.children.find((b) => b.tag === "legend");
  const current = attr(el, "aria-current");
  return {
    role: control.role,
    label: labelOf(tree, box, field) || undefined,
    scope: scopeOf(tree, box) || undefined,
    testId: testIdOf(el) || undefined,
    field: (box.tag !== "a" && attr(el, "name")) || undefined,
    id: box.id || undefined,
    link: linkOf(box),
    path: pathOf(box),
    class: classesOf(box) || undefined,
    context: contextOf(box),
    onHover: control.handle.veil ? true : undefined,
    verbs: control.verbs,
    keys: control.keys.length > 0 ? control.keys : undefined,
    obstacle: control.obstacle || undefined,
    value: (field && valueOf(control)) || undefined,
    checked: isChecked(el) || undefined,
    selected: attr(el, "aria-selected") === "true" || (current !== "" && current !== "false") || undefined,
    expanded: attr(el, "aria-expanded") === "true" || (box.tag === "summary" && box.parent?.el.hasAttribute("open")) || undefined,
    drop: control.drop || undefined,
    form: control.form || undefined,
    submits: control.submits || undefined,
    list: box.list || undefined,
    row: box.row || undefined,
    parentId: nearest(box.parent, (b) => b.id)?.id,
    parentLabel: (labelled && (givenName(tree, labelled) || (legend && textOf(legend)))) || undefined,
    input: field ? inputOf(tree, control, options) : undefined,
    matches: matched.length > 0 ? matched.filter((m) => m.boxes.some((b) => holds(b, box))).map((m) => m.selector) : undefined,
  };
}

/** @param {Box} box */
function linkOf({ el, tag }) {
  const href = tag === "a" || tag === "area" ? el.getAttribute("href") : el.getAttribute("formaction");
  if (href === null || href === "#" || /^\s*javascript:/i.test(href)) return undefined;
  const resolved = Reflect.get(el, "href");
  return typeof resolved === "string" ? resolved : URL.parse(href, document.baseURI)?.href;
}

/**
 * Returns what must stay the same for the indices of an observation to hold.
 * @param {Survey} seen
 */
export function outline(seen) {
  const controls = seen.widgets.map((w) => w.role + w.label + (w.obstacle === "disabled"));
  return (location.href + seen.layer + controls.join()).replace(/\d+/g, "");
}

const loadingClass = /(^|[\s_-])(spinner|loader|loading|skeleton)($|[\s_-])/i;

/** @param {Box} box */
function showsLoading(box) {
  const { el, content } = box;
  if (content.length === 1 && typeof content[0] === "string" && /^\s*(loading|please wait)[\w ]{0,20}(\.\.\.|…)\s*$|^\s*loading\s*$/i.test(content[0])) return box.controls === 0 || box.tag === "button";
  if (box.tag === "progress") return !el.hasAttribute("value");
  const moves = () => box.tag === "img" || el.getAnimations({ subtree: true }).length > 0;
  // An empty bar that stands still is one that waits for work.
  if (box.role === "progressbar") return !el.hasAttribute("aria-valuenow") && (moves() || box.tag === "svg" || Boolean(el.textContent?.trim() || el.querySelector("img, svg, canvas")));
  if (box.classes && loadingClass.test(box.classes)) return moves();
  return el.getAttribute("aria-busy") === "true";
}

/**
 * Reports whether a loading indicator is in view.
 * @param {Survey} seen
 */
export function isBusy({ tree }) {
  return tree.boxes.some((box) => showsLoading(box) && isVisible(box) && rectOf(box).top < innerHeight && box.el.checkVisibility({ opacityProperty: true }));
}

/**
 * Returns the element that loads more when it is scrolled to its end, if there may be one.
 * @param {Survey} seen
 */
export function endlessScroller({ tree, lists }) {
  if (!lists.some((list) => list.rows >= 5)) return undefined;
  const overflows = (/** @type {Element} */ el) => el.scrollHeight > el.clientHeight + 10;
  const inner = tree.boxes.find((b) => (b.ears.bits & SCROLL || (changes.watchesView && b.children.length >= 5)) && /auto|scroll/.test(b.style.overflowY) && overflows(b.el));
  const root = document.scrollingElement;
  const heard = changes.watchesView || window.onscroll || tree.globalEars.some((ears) => ears.bits & SCROLL);
  return inner?.el ?? (heard && root && overflows(root) ? root : undefined);
}

/**
 * Returns the keys that the page as a whole listens for.
 * @param {Survey} seen
 */
function globalKeys({ tree, controls }) {
  const body = tree.boxes[0]?.children.find((b) => b.tag === "body");
  const handlers = [...tree.globalEars, ...(body ? [body.ears] : [])].flatMap((ears) => ears.keyHandlers);
  // An editor looks its keys up in a table, and has these for what is selected.
  const edits = handlers.length > 0 && controls.some((c) => c.verbs.includes("drag"));
  return [...new Set([...keysNamedBy(handlers), ...(edits ? ["Enter", "Delete", "Escape"] : [])])];
}

/** @param {Survey} seen */
function stepOf({ tree }) {
  const marked = tree.boxes.find((b) => b.el.getAttribute("aria-current") === "step") ??
    tree.boxes.find((b) => b.classes && /(^|[\s_-])(active|current)($|\s)/.test(b.classes) && /step|wizard/i.test(b.classes + b.parent?.classes) && b.controls <= 1);
  return marked && textOf(marked);
}

/** @type {WeakMap<Element, number>} */
const frameNumbers = new WeakMap();
let framesNumbered = 0;

/** @param {Element} el */
export function frameNumber(el) {
  if (!frameNumbers.has(el)) frameNumbers.set(el, ++framesNumbered);
  return frameNumbers.get(el);
}

/** @type {WeakSet<Element>} */
const reportedProbes = new WeakSet();

/** @param {Survey} seen */
function newProbes({ tree }) {
  const fresh = tree.boxes.filter((b) => b.tag === "rummage-probe" && !reportedProbes.has(b.el) && !b.el.isContentEditable);
  for (const box of fresh) reportedProbes.add(box.el);
  return [...new Set(fresh.map((box) => pathOf(box.parent ?? box)))];
}

/**
 * Makes a survey the latest, and returns what the driver needs of it.
 * @param {Survey} seen
 */
export function publish(seen) {
  const { tree, layer, tops } = seen;
  latest.survey = seen;
  changes.dirty = false;
  const onTop = (/** @type {Box} */ box) => !layer || tops.some((top) => holds(top, box));
  const headings = tree.boxes.filter((b) => (b.role === "heading" || (b.tag.length === 2 && /h\d/.test(b.tag))) && onTop(b) && textOf(b));
  const root = tree.boxes[0];
  const keys = globalKeys(seen);
  const text = root ? shownText(root, MAX_TEXT, (b) => (b.el.hasAttribute("contenteditable") ? "" : undefined)) : "";
  return {
    observation: {
      location: location.href,
      title: document.contentType.includes("html") ? line(document.title) : "",
      layer,
      headings: headings.slice(0, MAX_HEADINGS).map(textOf),
      step: stepOf(seen),
      widgets: seen.widgets,
      forms: seen.forms,
      lists: seen.lists,
      verbs: !layer && endlessScroller(seen) ? ["scroll"] : [],
      keys: layer && !keys.includes("Escape") ? [...keys, "Escape"] : keys,
      present: seen.present,
    },
    text: text.slice(0, MAX_TEXT).replace(/ ?\n\s*/g, "\n").trim() + (text.length > MAX_TEXT ? "…" : ""),
    probes: newProbes(seen),
    frames: seen.frames.map((box) => ({
      number: frameNumber(box.el),
      name: line(attr(box.el, "name") || attr(box.el, "title") || box.id || "frame"),
      before: seen.controls.filter((c) => c.box.order < box.order).length,
      covered: box.inert || !onTop(box),
    })),
  };
}
