// Copies what is rendered into a light tree, across shadow roots and slots.

import { words } from "./builtins.js";
import { shadowOf, watch } from "./changes.js";
import { findHoverShown, needsHover } from "./hover.js";
import { CLICK, DOWN, earsOf, forgetDelegation } from "./listeners.js";

// These bound the cost of a step on a huge page. Of a long run of siblings the
// first and the last are read, since new rows come at either end.
const MAX_BOXES = 15000;
const MAX_DEPTH = 400;
const FIRST_CHILDREN = 200;
const LAST_CHILDREN = 20;

/** @typedef {import("./builtins.js").El} El */

/**
 * A rendered element.
 * @typedef {object} Box
 * @property {El} el
 * @property {string} tag
 * @property {string} role the explicit one
 * @property {string} id
 * @property {string} classes
 * @property {CSSStyleDeclaration} style
 * @property {Box | null} parent
 * @property {Box[]} children
 * @property {(Box | string)[]} content
 * @property {number} skipped how many children were not read
 * @property {number} order its place in reading order
 * @property {number} last the order of its last descendant
 * @property {boolean} inline
 * @property {boolean} invisible
 * @property {boolean} inert
 * @property {boolean} pointer whether the cursor is a hand
 * @property {boolean} heard whether it or an ancestor listens for clicks
 * @property {string} hoverHost selects what must be hovered to show it
 * @property {Box | null} veil the outermost box around it that only hovering shows
 * @property {import("./listeners.js").Ears} ears
 * @property {number} controls how many controls it is or holds
 * @property {number} shape a bit for each kind of element in it
 * @property {number} list as in ui.Widget
 * @property {number} row
 * @property {Box | null} rowBox
 * @property {string} [scope]
 * @property {string} [text]
 * @property {DOMRect} [rect]
 */

/**
 * @typedef {object} Tree
 * @property {Box[]} boxes in reading order
 * @property {Map<Element, Box>} boxOf
 * @property {(Document | ShadowRoot)[]} roots
 * @property {Map<Element, import("./hover.js").HoverRule>} hoverRules
 * @property {import("./listeners.js").Ears[]} globalEars the window's and the document's
 */

const unrendered = words("script style head template noscript meta link title defs symbol option optgroup datalist br wbr source track col colgroup");
const opaque = words("select textarea iframe frame video audio canvas object");

/** @returns {Tree} */
export function readTree() {
  forgetDelegation();
  /** @type {Tree} */
  const tree = { boxes: [], boxOf: new Map(), roots: [], hoverRules: new Map(), globalEars: [earsOf(window), earsOf(document)] };
  enterRoot(tree, document);
  if (document.documentElement) readBox(tree, /** @type {El} */ (document.documentElement), null, 0);
  return tree;
}

/**
 * @param {Tree} tree
 * @param {Document | ShadowRoot} root
 */
function enterRoot(tree, root) {
  tree.roots.push(root);
  watch(root);
  findHoverShown(root, tree.hoverRules);
}

/**
 * @param {Tree} tree
 * @param {El} el
 * @param {Box | null} parent
 * @param {number} depth
 */
function readBox(tree, el, parent, depth) {
  const tag = el.localName;
  if (unrendered.has(tag) || tree.boxes.length >= MAX_BOXES || depth > MAX_DEPTH) return;
  const style = getComputedStyle(el);
  const display = style.display;
  const rule = tree.hoverRules.get(el);
  const hoverHost = rule && needsHover(el, style, rule) ? rule.host : "";
  // A hidden file field is how a styled upload button is made.
  if (display === "none" && !hoverHost && !(tag === "input" && /^(file|checkbox|radio)$/.test(el.type))) return;
  const ears = earsOf(el);
  const plain = !el.hasAttributes();
  /** @type {Box} */
  const box = {
    el, tag, style, parent, ears, hoverHost,
    role: plain ? "" : (el.getAttribute("role") ?? ""),
    id: plain ? "" : (el.getAttribute("id") ?? ""),
    classes: plain ? "" : (el.getAttribute("class") ?? ""),
    children: [], content: [], skipped: 0, order: tree.boxes.length, last: 0,
    inline: display.startsWith("inline") || display === "contents",
    invisible: false,
    inert: Boolean(parent?.inert) || (!plain && el.hasAttribute("inert")),
    pointer: style.cursor === "pointer",
    heard: (parent ? parent.heard : tree.globalEars.some(hearsClicks)) || hearsClicks(ears),
    veil: parent?.veil ?? null,
    controls: 0, shape: 0, list: 0, row: 0, rowBox: null, scope: undefined, text: undefined, rect: undefined,
  };
  if (hoverHost) box.veil ??= box;
  box.invisible = !box.veil && style.visibility !== "visible";
  tree.boxes.push(box);
  tree.boxOf.set(el, box);
  parent?.children.push(box);
  parent?.content.push(box);
  if (!opaque.has(tag)) readContent(tree, box, depth);
  box.last = tree.boxes.length - 1;
}

/** @param {import("./listeners.js").Ears} ears */
function hearsClicks(ears) {
  return (ears.bits & (CLICK | DOWN)) !== 0;
}

/**
 * @param {Tree} tree
 * @param {Box} box
 * @param {number} depth
 */
function readContent(tree, box, depth) {
  const { el, tag } = box;
  const shadow = shadowOf(el);
  if (shadow) {
    enterRoot(tree, shadow);
    box.heard ||= hearsClicks(earsOf(shadow));
  }
  const source = shadow ?? el;
  const assigned = tag === "slot" ? /** @type {HTMLSlotElement} */ (/** @type {Element} */ (el)).assignedNodes() : null;
  const folded = tag === "details" && !el.hasAttribute("open");
  const count = source.childElementCount;
  let seen = 0, next = 0;
  for (let node = assigned?.length ? assigned[next++] : source.firstChild; node; node = next ? (assigned?.[next++] ?? null) : node.nextSibling) {
    const type = node.nodeType;
    if (type === 1) seen++;
    if (seen > FIRST_CHILDREN && seen <= count - LAST_CHILDREN) {
      if (type === 1) box.skipped++;
    } else if (type === 3) {
      if (!box.invisible && !folded) box.content.push(node.nodeValue ?? "");
    } else if (type === 1) {
      const child = /** @type {El} */ (node);
      if (child.localName === "br") box.content.push("\n");
      else if (!folded || child.localName === "summary") readBox(tree, child, box, depth + 1);
    }
  }
}

/**
 * @param {Box} outer
 * @param {Box} inner
 */
export function holds(outer, inner) {
  return inner.order >= outer.order && inner.order <= outer.last;
}

/** @param {Box} box */
export function rectOf(box) {
  return (box.rect ??= box.el.getBoundingClientRect());
}

/**
 * Returns the nearest box, from this one outwards, that passes a test.
 * @param {Box | null} box
 * @param {(box: Box) => unknown} test
 */
export function nearest(box, test) {
  while (box && !test(box)) box = box.parent;
  return box;
}

/**
 * Returns the box's descendants.
 * @param {Tree} tree
 * @param {Box} box
 */
export function inside(tree, box) {
  return tree.boxes.slice(box.order + 1, box.last + 1);
}

/**
 * Returns the start of the text that a box shows, a line per block.
 * @param {Box} box
 * @param {number} limit
 * @param {(box: Box) => string | undefined} [instead] gives the text that stands for a descendant
 */
export function shownText(box, limit, instead) {
  let text = "";
  /** @param {Box} at */
  const read = (at) => {
    for (const part of at.content) {
      if (text.length > limit) return;
      if (typeof part === "string") {
        text += part === "\n" || at.tag === "pre" ? part : part.replace(/\s+/g, " ");
        continue;
      }
      const given = instead?.(part);
      if (!part.inline) text += "\n";
      if (given === undefined) read(part);
      else text += given;
      if (!part.inline) text += "\n";
    }
  };
  read(box);
  return text;
}
