// Copies what is rendered into a light tree, across shadow roots and slots.

import { words } from "./builtins.js";
import { shadowOf, watch } from "./changes.js";
import { findHoverShown, needsHover } from "./hover.js";
import { CLICK, DOWN, earsOf, forgetDelegation } from "./listeners.js";

// A box costs about 5 µs to read, so these take 50 ms.
export const MAX_BOXES = 10000;
// The HTML parser nests no deeper than 512.
const MAX_DEPTH = 520;

/**
 * How much of a document is read. Of a long run of siblings it is the first and the
 * last, since new rows come at either end.
 * @typedef {object} Sampling
 * @property {number} first
 * @property {number} last
 * @property {number} boxes the most in all
 * @property {(el: Element) => boolean} [also] picks more among the other siblings, whose texts are then read too
 */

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
 * @property {boolean} layout whether it holds a table, a landmark or the main heading
 * @property {number} list as in ui.Widget
 * @property {number} row
 * @property {Box | null} rowBox
 * @property {string} [scope]
 * @property {string} [text]
 * @property {DOMRect} [rect]
 */

/**
 * @typedef {object} Tree
 * @property {Sampling} sampling
 * @property {Box[]} boxes in reading order
 * @property {Map<Element, Box>} boxOf
 * @property {Map<Element, Box[]>} labels those of each field
 * @property {(Document | ShadowRoot)[]} roots
 * @property {Map<Element, import("./hover.js").HoverRule>} hoverRules
 * @property {import("./listeners.js").Ears[]} globalEars the window's and the document's
 */

const unrendered = words("script style head template noscript meta link title defs symbol option optgroup datalist br wbr source track col colgroup");
const opaque = words("select textarea iframe frame video audio canvas object");

/**
 * @param {Sampling} sampling
 * @returns {Tree}
 */
export function readTree(sampling) {
  forgetDelegation();
  /** @type {Tree} */
  const tree = { sampling, boxes: [], boxOf: new Map(), labels: new Map(), roots: [], hoverRules: new Map(), globalEars: [earsOf(window), earsOf(document)] };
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
  if (unrendered.has(tag) || tree.boxes.length >= tree.sampling.boxes || depth > MAX_DEPTH) return;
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
    controls: 0, shape: 0, layout: false, list: 0, row: 0, rowBox: null, scope: undefined, text: undefined, rect: undefined,
  };
  if (hoverHost) box.veil ??= box;
  box.invisible = !box.veil && style.visibility !== "visible";
  tree.boxes.push(box);
  tree.boxOf.set(el, box);
  // A field's own list of labels costs a search of the whole document.
  const labelled = tag === "label" && el.control;
  if (labelled) tree.labels.set(labelled, [...(tree.labels.get(labelled) ?? []), box]);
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
  const folded = tag === "details" && !el.hasAttribute("open");
  const assigned = tag === "slot" ? /** @type {HTMLSlotElement} */ (/** @type {Element} */ (el)).assignedNodes() : [];
  for (const node of assigned.length > 0 ? assigned : sampleChildren(tree.sampling, box, shadow ?? el)) {
    const type = node.nodeType;
    if (type === 3 && !box.invisible && !folded) box.content.push(node.nodeValue ?? "");
    if (type !== 1) continue;
    const child = /** @type {El} */ (node);
    if (child.localName === "br") box.content.push("\n");
    else if (!folded || child.localName === "summary") readBox(tree, child, box, depth + 1);
  }
}

/**
 * Returns the child nodes to read, and counts the others in the box.
 * @param {Sampling} sampling
 * @param {Box} box
 * @param {Element | ShadowRoot} source
 */
function sampleChildren({ first, last, also }, box, source) {
  const nodes = [];
  const count = source.childElementCount;
  for (let node = source.firstChild, seen = 0; node; node = node.nextSibling) {
    const amid = count > first + last && node.nodeType === 1 && ++seen > first && seen <= count - last;
    if (!amid || also?.(/** @type {Element} */ (node))) nodes.push(node);
    else if (!also) {
      box.skipped = count - first - last;
      seen = count - last;
      node = source.children[seen - 1];
    }
  }
  return nodes;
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
