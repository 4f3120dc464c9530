// Finds the containers whose children are rows.

import { words } from "./builtins.js";
import { classesOf, pathOf, scopeOf, textOf } from "./names.js";
import { inside } from "./tree.js";

/** @typedef {import("./tree.js").Box} Box */
/** @typedef {import("./tree.js").Tree} Tree */

const listRoles = words("list listbox tree feed");
const tableRoles = words("table grid treegrid rowgroup");
const neverLists = words("tr thead tfoot table select p button a label h1 h2 h3 h4 h5 h6 pre code html");
const layoutTags = words("table nav main h1");
const cellRoles = words("cell gridcell columnheader rowheader");
const MAX_LISTS = 300;
// No sentence or toolbar has this many bare links or buttons in a row.
const MANY_CHILDREN = 30;
// A record may hold a small table, but not this many controls as well.
const MAX_RECORD_CONTROLS = 20;

/** @param {Box} box */
function kindOf(box) {
  const space = box.classes.indexOf(" ");
  const firstClass = space < 0 ? box.classes : box.classes.slice(0, space);
  return firstClass ? box.tag + "." + firstClass.replace(/\d+|^(odd|even)$/g, "") : box.tag + ".";
}

/** @param {string} text */
function bitFor(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  return 1 << (hash >>> 0) % 31;
}

/** @param {number} bits */
function countBits(bits) {
  let count = 0;
  for (; bits; bits &= bits - 1) count++;
  return count;
}

/**
 * Reports whether two boxes hold mostly the same kinds of element.
 * @param {Box} a
 * @param {Box} b
 */
function builtAlike(a, b) {
  return countBits(a.shape & b.shape) * 5 >= countBits(a.shape | b.shape) * 3;
}

/**
 * Reports whether the rows are the different fields of a form.
 * @param {Tree} tree
 * @param {Box[]} rows
 */
function areFormRows(tree, rows) {
  const names = rows.slice(0, 2).map((row) => {
    const field = [row, ...inside(tree, row)].find((b) => /^(input|select|textarea)$/.test(b.tag) && !/^(checkbox|submit|button)$/.test(b.el.type));
    return field && (field.el.name || field.id || field.el.placeholder || field.el.type).replace(/\d+/g, "");
  });
  return names[0] !== names[1] && names.every((name) => name !== undefined);
}

/**
 * Returns the largest group of children that are built alike, if they make a list.
 * @param {Tree} tree
 * @param {Box} box
 */
function siblingRows(tree, box) {
  /** @type {Map<string, Box[]>} */
  const groups = new Map();
  /** @type {Box[]} */
  let best = [];
  for (const child of box.children) {
    if (child.children.length === 0 && (child.controls === 0 || (!child.classes && box.children.length + box.skipped < MANY_CHILDREN))) continue;
    // Parts of a layout have names of their own, where rows have numbers.
    const key = kindOf(child) + (/\d/.test(child.id) ? "" : child.id);
    const group = groups.get(key) ?? [];
    groups.set(key, group);
    group.push(child);
    if (group.length > best.length) best = group;
  }
  if (best.length < 2) return null;
  const model = best[best.length >> 1];
  const rows = best.filter((row) => builtAlike(row, model));
  const least = model.children.length > 0 && (model.classes || model.controls > 0) ? 2 : 3;
  if (rows.length < least || rows.length * 2 < best.length || (model.controls === 0 && box.el.namespaceURI?.endsWith("svg"))) return null;
  return areFormRows(tree, rows) ? null : best;
}

/** @param {Box} row */
function isHeaderRow(row) {
  return row.children.length > 0 && row.children.every((cell) => cell.tag === "th" || cell.role === "columnheader");
}

/**
 * @param {Tree} tree
 * @param {Box} box
 * @returns {[string, Box[] | null]}
 */
function rowsOf(tree, box) {
  const { tag, role, children } = box;
  if (tag === "tbody" || (tag !== "thead" && (tableRoles.has(role) || tag === "table") && children.some((c) => c.role === "row" || c.tag === "tr"))) {
    return ["table", children.filter((row) => !isHeaderRow(row))];
  }
  if (tag === "ul" || tag === "ol" || listRoles.has(role)) return ["list", children];
  // Virtual lists put all their rows in one, to please a checker of ARIA.
  const hasCells = role === "row" && children.some((c) => cellRoles.has(c.role));
  return ["siblings", children.length < 2 || neverLists.has(tag) || hasCells ? null : siblingRows(tree, box)];
}

/**
 * Returns the text of a box's row, unless that row only lays out the page.
 * @param {Box} box
 */
export function contextOf({ rowBox }) {
  return rowBox && !(rowBox.layout && rowBox.controls > MAX_RECORD_CONTROLS) ? textOf(rowBox) : undefined;
}

/**
 * Returns the ui.Lists, and tells each box its list and row.
 * @param {Tree} tree
 */
export function findLists(tree) {
  for (let i = tree.boxes.length - 1; i > 0; i--) {
    const box = tree.boxes[i];
    if (!box.parent) continue;
    box.parent.shape |= box.shape | bitFor(kindOf(box));
    box.parent.layout ||= box.layout || layoutTags.has(box.tag);
  }
  const lists = [];
  for (const box of tree.boxes) {
    if (!box.rowBox && box.parent) {
      box.list = box.parent.list;
      box.row = box.parent.row;
      box.rowBox = box.parent.rowBox;
    }
    if (box.children.length === 0 || box.invisible || lists.length >= MAX_LISTS) continue;
    const [kind, rows] = rowsOf(tree, box);
    if (!rows?.length) continue;
    const named = box.tag === "tbody" && box.parent && !box.id ? box.parent : box;
    lists.push({
      kind, scope: scopeOf(tree, box), path: pathOf(box), id: named.id, class: classesOf(named),
      rows: rows.length + box.skipped, list: box.list, row: box.row,
    });
    for (let i = 0; i < rows.length; i++) Object.assign(rows[i], { list: lists.length, row: i, rowBox: rows[i] });
  }
  return lists;
}
