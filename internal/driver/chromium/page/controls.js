// Decides which elements are controls, and what can be done to each.

import { attr, words } from "./builtins.js";
import { BLUR, CLICK, CONTEXT, DOUBLE, DOWN, DROP, HOVER, KEY, MOVE, RIPPLE, readHandler } from "./listeners.js";
import { holds, nearest, rectOf } from "./tree.js";

/** @typedef {import("./tree.js").Box} Box */
/** @typedef {import("./tree.js").Tree} Tree */

/**
 * @typedef {object} Control
 * @property {Box} box
 * @property {Box} handle what a pointer aims at: the box, or the label of a hidden field
 * @property {string} role
 * @property {string[]} verbs
 * @property {string[]} keys
 * @property {boolean} field whether it takes a value
 * @property {boolean} drop
 * @property {string} obstacle
 * @property {number} form as in ui.Widget
 * @property {boolean} submits
 */

const inputRoles = new Map([
  ["checkbox", "checkbox"], ["radio", "radio"], ["range", "slider"], ["file", "file"],
  ["submit", "button"], ["button", "button"], ["reset", "button"], ["image", "button"],
]);
const clickRoles = words("button link tab menuitem menuitemcheckbox menuitemradio option treeitem combobox");
const checkRoles = words("checkbox radio switch");
const roleKeys = new Map([["slider", ["ArrowRight", "ArrowLeft"]], ["spinbutton", ["ArrowUp", "ArrowDown"]], ["combobox", ["ArrowDown"]]]);

/** @param {Box} box */
function isEditor(box) {
  return box.el.hasAttribute("contenteditable") && box.el.isContentEditable && !box.parent?.el.isContentEditable;
}

/**
 * Returns the role of an element that is a control by its kind, or "".
 * @param {Box} box
 */
function controlRole(box) {
  const { el, tag, role } = box;
  if (tag === "input") return el.type === "checkbox" && role === "switch" ? role : (inputRoles.get(el.type) ?? (isScriptedSelect(box) ? role : "textbox"));
  if (tag === "select") return el.multiple || el.size > 1 ? "listbox" : "combobox";
  if (tag === "textarea" || isEditor(box)) return "textbox";
  if (role && (clickRoles.has(role) || checkRoles.has(role) || roleKeys.has(role))) return role;
  if (tag === "button" || tag === "summary") return "button";
  return (tag === "a" || tag === "area") && el.hasAttribute("href") ? "link" : "";
}

/**
 * @param {Box} box
 * @param {string} role
 */
function basicVerbs(box, role) {
  if (role === "textbox" && box.el.readOnly) return box.ears.bits & (CLICK | DOWN) ? ["click"] : [];
  if (role === "textbox") return box.ears.sure & CLICK ? ["type", "click"] : ["type"];
  if (box.tag === "select") return ["select"];
  if (checkRoles.has(role)) return ["check"];
  if (role === "slider") return ["slide"];
  return role === "file" ? ["upload"] : role === "spinbutton" ? [] : ["click"];
}

/**
 * Reports whether a click on an element with no role is meant to do something. A
 * listener on a container is usually there for the controls inside it.
 * @param {Box} box
 */
function takesClicks(box) {
  const { ears, parent } = box;
  if (box.tag === "label" && box.el.control) return false;
  if (/scrollbar_*-?(thumb|bar|track)/i.test(box.classes)) return false;
  const hand = box.pointer && !parent?.pointer;
  if (ears.bits & (CLICK | DOWN)) {
    if (hand || (ears.bits & CLICK && box.tag === "tr") || (ears.sure & CLICK && (box.controls === 0 || box.tag === "li"))) return true;
    // The filler of a pop-up takes presses only to leave the focus where it is.
    if (box.controls === 0) return (ears.bits & CLICK) !== 0 || !(grabs(box) || box.role === "presentation");
  }
  return box.heard && box.controls === 0 && (hand || box.el.hasAttribute("data-action") || isHeardRow(box));
}

/**
 * Reports whether a box is a row of a list that listens for clicks on behalf of its rows.
 * @param {Box} box
 */
function isHeardRow({ tag, classes, parent }) {
  const list = parent?.tag === "tbody" && !(parent.ears.bits & CLICK) ? parent.parent : parent;
  if (!parent || !list || !(list.ears.bits & CLICK) || list.ears.sure & CLICK || list.pointer) return false;
  return tag === "li" || tag === "tr" || (classes !== "" && parent.children.length >= 3 && parent.children.slice(0, 3).every((row) => row.classes.split(" ")[0] === classes.split(" ")[0]));
}

/** @param {Box} box */
function grabs(box) {
  return /^(move|grab|all-scroll|crosshair|.*-resize)$/.test(box.style.cursor);
}

/** @param {Box} box */
function isDraggable(box) {
  if (box.el.getAttribute("draggable") === "true" || /\bui-(draggable|sortable)-handle\b/.test(box.classes)) return true;
  if (box.ears.bits & DOWN) return grabs(box) || (box.controls === 0 && (((box.ears.bits & MOVE) !== 0 && !clickRoles.has(box.role)) || /drag/i.test(box.classes + box.id)));
  return box.heard && box.children.length < 5 && grabs(box) && box.parent !== null && !grabs(box.parent);
}

/**
 * Reports whether hovering is likely to show more than a tooltip.
 * @param {Box} box
 * @param {boolean} clicks
 */
function opensOnHover(box, clicks) {
  const hidesChild = box.el.childElementCount > box.children.length && box.tag !== "select" && box.tag !== "svg";
  return (hidesChild && rectOf(box).height < innerHeight / 3) || box.el.hasAttribute("aria-haspopup") || (!clicks && box.controls <= 1 && !showsOnlyTip(box));
}

/** @param {Box} box */
function showsOnlyTip({ el, tag }) {
  return tag === "form" || tag === "td" || el.getAttributeNames().some((name) => /tooltip|tippy|^(title|datetime)$/.test(name));
}

/**
 * @param {Box} box
 * @param {string[]} verbs
 */
function addRareVerbs(box, verbs) {
  const { bits, sure } = box.ears;
  const meant = box.controls <= 1 ? bits : sure;
  const drags = isDraggable(box);
  // The nodes of a diagram tell a double click by timing their presses.
  if (meant & DOUBLE || (drags && bits & CLICK && box.style.cursor === "move" && box.el instanceof SVGElement)) verbs.push("doubleclick");
  if (drags) verbs.push("drag");
  // What hears nearly everything draws a ripple, or is ready to show a tip in any way, and has no menu.
  const hearsAll = (bits & DOWN && bits & RIPPLE) || (bits & HOVER && bits & BLUR && bits & CLICK && !box.el.hasAttribute("aria-haspopup"));
  if (bits & CONTEXT && !hearsAll) verbs.push("rightclick");
  if (bits & HOVER && opensOnHover(box, verbs.length > 0)) verbs.push("hover");
}

/**
 * Returns the keys that handlers name in their source.
 * @param {any[]} handlers
 */
export function keysNamedBy(handlers) {
  return [...new Set(handlers.flatMap((handler) => readHandler(handler).keys))];
}

/**
 * @param {Box} box
 * @param {string} role
 */
function keysOf(box, role) {
  const byRole = box.tag === "select" || box.el.type === "range" ? undefined : roleKeys.get(role === "textbox" ? box.role : role);
  if (!(box.ears.bits & KEY) || (box.el.tabIndex < 0 && role !== "textbox")) return byRole ?? [];
  const named = keysNamedBy(box.ears.keyHandlers);
  if (byRole) return byRole;
  if (role === "textbox") return named.filter((key) => key === "Escape" || key === "ArrowDown" || (key === "Enter" && box.tag !== "input"));
  if (role) return named.filter((key) => key === "Delete");
  return named.length > 0 ? named : ["Enter", "ArrowDown", "ArrowRight"];
}

/**
 * Returns what a person would aim at to work a field that may be styled away.
 * @param {Tree} tree
 * @param {Box} box
 */
function handleOf(tree, box) {
  if (box.tag !== "input") return box;
  if (isScriptedSelect(box)) return faceOf(box);
  if (!/^(checkbox|radio|file)$/.test(box.el.type)) return box;
  const { width, height, right } = rectOf(box);
  if (width > 2 && height > 2 && right > 0 && !box.invisible && box.style.pointerEvents !== "none") return box;
  return tree.labels.get(box.el)?.[0] ?? (box.el.type === "file" ? box.parent : null) ?? box;
}

/**
 * Reports whether an input only holds the focus for a select that script draws.
 * @param {Box} box
 */
function isScriptedSelect({ el, role }) {
  return role === "combobox" && (el.readOnly || attr(el, "aria-readonly") === "true");
}

// The face of a scripted select is at most this many levels around its input.
const FACE_LEVELS = 4;

/**
 * Returns what shows in place of a scripted select's input, which is often styled away.
 * @param {Box} box
 */
function faceOf(box) {
  if (rectOf(box).width > 2 && box.style.opacity !== "0" && box.parent?.style.opacity !== "0") return box;
  for (let at = box.parent, level = 0; at && level < FACE_LEVELS; at = at.parent, level++) {
    if (at.ears.bits & (CLICK | DOWN)) return at;
  }
  return box;
}

/**
 * @param {Tree} tree
 * @param {Box} box
 * @returns {Control | null}
 */
function controlOf(tree, box) {
  // A tip listens only so that it stays while the pointer is on it.
  if (box.tag === "html" || box.tag === "body" || box.role === "tooltip") return null;
  let role = controlRole(box);
  // Scripted selects keep their value in a field that nobody is meant to reach.
  if (role === "textbox" && (attr(box.el, "aria-hidden") === "true" || (box.el.tabIndex < 0 && box.style.opacity === "0"))) return null;
  if (!role && !box.ears.bits && !box.heard && !box.el.draggable) return null;
  // The parts of a link or button are not controls of their own.
  if (!role && !(box.ears.bits & (CLICK | DOUBLE)) && box.parent?.pointer && box.pointer && !box.el.hasAttribute("draggable")) return null;
  const verbs = role ? basicVerbs(box, role) : takesClicks(box) ? ["click"] : [];
  if (role !== "textbox" && role !== "slider") addRareVerbs(box, verbs);
  const keys = keysOf(box, role);
  if (keys.length > 0) verbs.push("press");
  const drop = (box.ears.bits & DROP) !== 0 || /\bui-droppable\b/.test(box.classes) || (verbs.includes("drag") && box.style.cursor === "crosshair");
  if (verbs.length === 0 && !drop) return null;
  const handle = handleOf(tree, box);
  if (handle.invisible) return null;
  const field = /^(type|select|check|slide|upload)$/.test(verbs[0] ?? "") || role === "textbox";
  role ||= box.role && box.role !== "presentation" && box.role !== "none" ? box.role : "generic";
  return { box, handle, role, verbs, keys, field, drop, obstacle: isDisabled(box) ? "disabled" : "", form: 0, submits: false };
}

/** @param {Box} box */
function isDisabled(box) {
  return box.el.matches(":disabled") || attr(box.el, "aria-disabled") === "true" || /(^|\s)disabled(\s|$)/.test(box.classes);
}

/**
 * Reports whether an element with no role only does what a control in it, around it or after it does.
 * @param {Control} control
 * @param {Control | undefined} next the control that follows in reading order
 */
function isRedundant({ box, verbs }, next) {
  const owner = nearest(box.parent, (b) => b.tag === "button" || b.role === "combobox" || (b.tag === "a" && b.el.hasAttribute("href")) || isEditor(b));
  // A select shows its choice as chips, which are data.
  if (owner && (!(box.ears.bits & CLICK) || (owner.role === "combobox" && box.el.textContent))) return true;
  if (/^(menu|combobox)$/.test(box.parent?.role ?? "") && /dropdown|arrow|caret/.test(box.classes) && !box.el.textContent?.trim()) return true;
  if (!next || verbs.some((verb) => verb !== "click" && verb !== "hover")) return false;
  if (next.handle === box) return true;
  if (next.role === "combobox" && box.id && attr(next.box.el, "aria-labelledby").split(" ").includes(box.id)) return true;
  const wraps = box.controls === 1 && next.field && holds(box, next.box);
  return wraps && (!verbs.includes("click") || (checkRoles.has(next.role) && next.box.parent === box && !box.el.textContent?.trim()));
}

/**
 * @param {Control | undefined} control
 * @param {Box} face
 */
function showsValue(control, face) {
  return control?.role === "generic" && holds(face, control.box) && Boolean(control.box.el.textContent?.trim());
}

/**
 * Returns the controls in reading order, and counts them in their ancestors.
 * @param {Tree} tree
 * @param {Set<Box>} named what the config selects, which a custom action may aim at
 */
export function findControls(tree, named) {
  /** @type {Control[]} */
  const found = [];
  for (let i = tree.boxes.length - 1; i >= 0; i--) {
    const box = tree.boxes[i];
    const control = controlOf(tree, box);
    if (control && !(control.role === "generic" && isRedundant(control, found.at(-1)))) {
      // What the face of a scripted select shows is its value.
      while (control.role === "combobox" && showsValue(found.at(-1), control.handle)) found.pop();
      found.push(control);
      box.controls++;
    } else if (box.controls === 0 && !box.invisible && named.has(box)) {
      found.push({ box, handle: box, role: "generic", verbs: [], keys: [], field: false, drop: false, obstacle: "", form: 0, submits: false });
    }
    if (box.parent) box.parent.controls += box.controls;
  }
  return found.toReversed();
}
