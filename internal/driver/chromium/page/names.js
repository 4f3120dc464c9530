// Works out the words by which an element is recognised.

import { attr, line, words } from "./builtins.js";
import { nearest, shownText } from "./tree.js";

/** @typedef {import("./tree.js").Box} Box */
/** @typedef {import("./tree.js").Tree} Tree */

// Enough text for a label of one line, blanks included.
const LABEL_SOURCE = 300;
// Searching a document of this size once for each field takes a few ms in all.
const SEARCHABLE_BOXES = 2000;

/** @param {Box} box */
function spokenInstead(box) {
  if (attr(box.el, "aria-hidden") === "true") return "";
  if (box.tag === "img") return attr(box.el, "alt");
  if (box.tag === "svg") return attr(box.el, "aria-label") || box.el.querySelector("title")?.textContent || undefined;
  return box.el.getAttribute("aria-label") ?? undefined;
}

/** @param {Box} box */
export function textOf(box) {
  return (box.text ??= line(shownText(box, LABEL_SOURCE, spokenInstead)));
}

const openerRoles = words("menu combobox menuitem treeitem");
const openedRoles = words("menu listbox group menuitem option treeitem");

/**
 * Returns a control's text without that of the list that it opens.
 * @param {Box} box
 */
function ownText(box) {
  if (!openerRoles.has(box.role)) return textOf(box);
  return line(shownText(box, LABEL_SOURCE, (b) => (openedRoles.has(b.role) ? "" : spokenInstead(b))));
}

/**
 * Returns the elements that an attribute such as aria-labelledby names.
 * @param {Element} el
 * @param {string} name
 */
export function referenced(el, name) {
  const ids = el.getAttribute(name);
  if (!ids) return [];
  const root = /** @type {Document} */ (el.getRootNode());
  return ids.split(/\s+/).flatMap((id) => root.getElementById(id) ?? []);
}

/**
 * @param {Tree} tree
 * @param {Iterable<Element>} elements
 */
function joinedText(tree, elements) {
  return line(Array.from(elements, (el) => {
    const box = tree.boxOf.get(el);
    return box ? textOf(box) : (el.textContent ?? "");
  }).join(" "));
}

/**
 * Returns the name that ARIA attributes give.
 * @param {Tree} tree
 * @param {Box} box
 */
export function givenName(tree, box) {
  if (box.el.hasAttribute("aria-labelledby")) {
    const name = joinedText(tree, referenced(box.el, "aria-labelledby"));
    if (name) return name;
  }
  const label = box.el.getAttribute("aria-label");
  return label ? line(label) : "";
}

/**
 * Returns what a field's label elements say. Hidden ones count if none is shown.
 * @param {Tree} tree
 * @param {Box} box
 */
function labelsText(tree, box) {
  const shown = tree.labels.get(box.el);
  if (shown) return line(shown.map((label) => attr(label.el, "aria-label") || textOf(label)).join(" "));
  return box.id && tree.boxes.length < SEARCHABLE_BOXES ? joinedText(tree, box.el.labels ?? []) : "";
}

/**
 * Returns the text that stands before a field with no label, or after a tick box.
 * @param {Box} box
 */
function textBeside(box) {
  const step = /^(checkbox|radio)$/.test(box.el.type) ? 1 : -1;
  for (let at = box, level = 0; at.parent && level < 3; at = at.parent, level++) {
    const around = at.parent.content;
    for (let i = around.indexOf(at) + step; i >= 0 && i < around.length; i += step) {
      const part = around[i];
      if (typeof part !== "string" && (part.controls > 0 || /^h\d$/.test(part.tag))) return "";
      const text = typeof part === "string" ? line(part) : textOf(part);
      if (/[\p{L}\d]/u.test(text)) return text.length <= 40 ? text : "";
    }
  }
  return "";
}

/**
 * @param {Tree} tree
 * @param {Box} box
 * @param {boolean} field whether its content is a value and not a name
 */
export function labelOf(tree, box, field) {
  const { el, tag } = box;
  const given = givenName(tree, box);
  if (given) return given;
  const holdsValue = tag === "input" ? !/^(submit|button|reset|image)$/.test(el.type) : field && (!/checkbox|radio|switch/.test(box.role) || !textOf(box));
  if (holdsValue || (box.role && tree.labels.has(el))) {
    return labelsText(tree, box) || line(attr(el, "title") || attr(el, "placeholder") || attr(el, "data-placeholder")) ||
      (box.parent?.controls === 1 ? line(attr(box.parent.el, "aria-label")) : "") ||
      (box.rowBox && box.el.type === "checkbox" ? "" : textBeside(box));
  }
  if (tag === "input") return line(attr(el, "alt") || el.value || attr(el, "title") || (el.type === "reset" ? "Reset" : el.type === "button" ? "" : "Submit"));
  // The text of a whole panel is no name for it.
  if (box.controls > 4 && box.rowBox !== box && !box.role) return "";
  return ownText(box) || line(attr(el, "alt") || attr(el, "title") || (el.querySelector("[title]")?.getAttribute("title") ?? ""));
}

const scopeRoles = words("navigation main banner contentinfo complementary search form dialog toolbar menu menubar tablist radiogroup");
const scopeTags = new Map([
  ["nav", "navigation"], ["main", "main"], ["header", "banner"], ["footer", "contentinfo"], ["aside", "complementary"],
  ["search", "search"], ["form", "form"], ["dialog", "dialog"],
]);
const sectioning = words("article aside main nav section dialog");

const toastClass = /toast|snackbar/i;

/**
 * Reports whether a box is a message that floats over the page for a while.
 * @param {Box} box
 */
function isToast(box) {
  const marked = box.role === "status" || box.role === "alert" || (toastClass.test(box.classes) && box.tag !== "body" && box.parent !== null);
  // A library that goes by the same word may draw a whole editor, so what has fields is no toast.
  return marked && !box.el.querySelector("input,textarea,select") && [box, box.parent, box.parent?.parent].some((b) => b?.style.position === "fixed");
}

/** @param {Box} box */
function scopeKind(box) {
  if (isToast(box)) return "status";
  if (box.role === "alertdialog") return "dialog";
  if (scopeRoles.has(box.role)) return box.role;
  const local = (box.tag === "header" || box.tag === "footer") && nearest(box, (b) => sectioning.has(b.tag) || b.role === "dialog");
  return local ? undefined : scopeTags.get(box.tag);
}

/**
 * @param {Tree} tree
 * @param {Box | null} box
 * @returns {string}
 */
export function scopeOf(tree, box) {
  if (!box) return "";
  if (box.scope === undefined) {
    const kind = scopeKind(box);
    const name = kind && (givenName(tree, box) || (kind === "form" ? attr(box.el, "name") || box.id : ""));
    box.scope = kind ? kind + (name ? ":" + name : "") : scopeOf(tree, box.parent);
  }
  return box.scope;
}

// Four steps tell the parts of a page apart, and survive a new wrapper further out.
const PATH_STEPS = 4;

/** @param {Box} box */
export function pathOf(box) {
  let path = box.tag;
  for (let at = box.parent, n = 1; at && at.tag !== "body" && at.parent && n < PATH_STEPS; at = at.parent, n++) path = at.tag + ">" + path;
  return path;
}

// Classes that follow the pointer or the focus would make equal screens differ.
const passingClass = /\S*(hover|focus|ripple)\S*/gi;

/**
 * Returns a box's classes, or those of its icon if it has none.
 * @param {Box} box
 */
export function classesOf(box) {
  const icon = box.children.length === 1 && !textOf(box) ? box.children[0].classes : "";
  return box.classes || icon ? line((box.classes + " " + icon).replace(passingClass, ""), 120) : "";
}

/** @param {Element} el */
export function testIdOf(el) {
  return el.getAttribute("data-testid") ?? el.getAttribute("data-test-id") ?? el.getAttribute("data-test") ?? el.getAttribute("data-cy") ?? attr(el, "data-qa");
}
