// Reads what a field takes, what it holds, and what the app says against it.

import { attr, line } from "./builtins.js";
import { changes } from "./changes.js";
import { referenced, textOf } from "./names.js";
import { inside, rectOf } from "./tree.js";

/** @typedef {import("./tree.js").Box} Box */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./controls.js").Control} Control */

// Enough for every country. Options beyond these are more of the same.
const MAX_OPTIONS = 300;
// A table with a select in each row shares this many, though each gets the few that are tried.
const MAX_DOCUMENT_OPTIONS = 3000;
const MIN_OPTIONS = 10;

const errorClass = /(^|[\s_-])(error(s|list|note|msg|message|text)?|invalid|danger|err)($|[\s_-])|[a-z](Error|Invalid)/;
const wrongWords = /invalid|error|required|must|wrong|incorrect|fail|please|cannot|not |already|too /i;

/**
 * Returns how many options to list of each select among the controls.
 * @param {Control[]} controls
 */
export function optionsEach(controls) {
  const long = controls.filter(({ box }) => box.tag === "select" && box.el.options.length > MIN_OPTIONS).length;
  return Math.max(MIN_OPTIONS, Math.min(MAX_OPTIONS, MAX_DOCUMENT_OPTIONS / long));
}

/**
 * Returns the first enabled options of a select.
 * @param {import("./builtins.js").El} el
 * @param {number} [limit]
 */
export function optionsOf(el, limit = MAX_OPTIONS) {
  const found = [];
  for (let i = 0; i < el.options.length && found.length < limit; i++) {
    const option = el.options[i];
    if (!option.matches(":disabled") && !option.hidden) found.push(option);
  }
  return found;
}

/**
 * Reports whether a box looks like an error message. Neither its class nor its role
 * is enough: both are also found on containers of controls and on good news.
 * @param {Box} box
 */
export function isComplaint(box) {
  if (!box.classes && !box.role && !box.id) return false;
  const marked = errorClass.test(box.classes) || errorClass.test(box.id);
  if (!marked && box.role !== "alert") return false;
  if (box.controls > 1 || box.invisible || box.tag === "label" || box.tag === "button" || box.tag === "a" || box.tag === "table") return false;
  if (box.controls === 1 && box.el.querySelector("input,select,textarea")) return false;
  // A heading in the colour of errors may only start a section of dangerous settings.
  if (/^h\d$/.test(box.tag) && !wrongWords.test(textOf(box))) return false;
  if (!marked && /success|info|status/i.test(box.classes)) return false;
  return textOf(box).length > 1 && rectOf(box).height > 0 && box.style.opacity !== "0" && (marked || soundsWrong(box));
}

/** @param {Box} box */
function soundsWrong(box) {
  const [red, green, blue] = box.style.color.split(/[^\d.]+/).slice(1).map(Number);
  return (red > green * 1.5 && red > blue * 1.5) || wrongWords.test(textOf(box));
}

// A message stands at most this many levels from its field.
const GROUP_LEVELS = 3;
// A date and a time, each with a shortcut and a picker.
const MAX_GROUP_CONTROLS = 6;

/**
 * Returns the message of a group that is marked as wrong, and in which a field has company.
 * @param {Tree} tree
 * @param {Box} box
 */
function sharedComplaint(tree, box) {
  let group = box.parent;
  for (let level = 0; level < GROUP_LEVELS && group && group.controls <= MAX_GROUP_CONTROLS && group.tag !== "form"; level++) {
    if (errorClass.test(group.classes)) return inside(tree, group).find(isComplaint);
    group = group.parent;
  }
  return undefined;
}

/**
 * @param {Tree} tree
 * @param {Box} box
 */
function rejectionOf(tree, box) {
  const { el } = box;
  if (changes.invalid.has(el) && el.validationMessage) return { rejected: true, complaint: line(el.validationMessage, 200) };
  // Some frameworks mark every empty required field from the start.
  const untouched = /\bng-(pristine|untouched)\b/.test(box.classes);
  let rejected = attr(el, "aria-invalid") === "true" || (!untouched && errorClass.test(box.classes));
  const described = [...referenced(el, "aria-errormessage"), ...referenced(el, "aria-describedby")].flatMap((e) => tree.boxOf.get(e) ?? []);
  let message = described.find(isComplaint) ?? (rejected ? described.find(textOf) : undefined);
  let group = box;
  for (let level = 0; level < GROUP_LEVELS && group.parent?.controls === 1 && group.parent.tag !== "form"; level++) {
    group = group.parent;
    rejected ||= !untouched && errorClass.test(group.classes);
  }
  message ??= inside(tree, group).find(isComplaint);
  const next = group.parent?.children[group.parent.children.indexOf(group) + 1];
  if (!message && next && isComplaint(next)) message = next;
  message ??= sharedComplaint(tree, box);
  return rejected || message ? { rejected: true, complaint: message && textOf(message) } : undefined;
}

/**
 * Returns a control's ui.Input.
 * @param {Tree} tree
 * @param {Control} control
 * @param {number} options the most to list
 */
export function inputOf(tree, { box, role }, options) {
  const { el, tag } = box;
  const native = tag === "input" || tag === "select" || tag === "textarea";
  const text = (/** @type {string} */ name) => el.getAttribute(name) || undefined;
  return {
    type: tag === "input" ? el.type : native ? tag : role === "textbox" ? "richtext" : role === "slider" ? "range" : role === "radio" ? role : "checkbox",
    required: el.required || attr(el, "aria-required") === "true" || undefined,
    pattern: text("pattern"),
    min: text("min") ?? text("aria-valuemin"),
    max: text("max") ?? text("aria-valuemax"),
    step: text("step"),
    minLength: el.minLength > 0 ? el.minLength : undefined,
    maxLength: el.maxLength > 0 ? el.maxLength : undefined,
    autocomplete: text("autocomplete"),
    inputMode: text("inputmode"),
    placeholder: text("placeholder"),
    accept: text("accept"),
    suggests: (box.role === "combobox" && /list|both/.test(attr(el, "aria-autocomplete"))) || undefined,
    options: tag === "select" ? optionsOf(el, options).map((option) => ({ value: option.value, label: line(option.label) })) : undefined,
    ...rejectionOf(tree, box),
  };
}

/** @param {Control} control */
export function valueOf({ box, role }) {
  const { el } = box;
  if (el.type === "password") return "";
  if (el.type === "file") return el.files?.[0]?.name ?? "";
  if (el.type === "checkbox" || el.type === "radio") return line(attr(el, "value"));
  if (typeof el.value === "string") return box.tag === "select" ? el.value : line(el.value.slice(0, 400), 100);
  return role === "textbox" ? textOf(box) : attr(el, "aria-valuenow");
}

/** @param {import("./builtins.js").El} el */
export function isChecked(el) {
  return el.localName === "input" ? el.checked : attr(el, "aria-checked") === "true" || attr(el, "aria-pressed") === "true";
}
