// Readies fields for the keyboard, and sets those whose pickers are the browser's own.

import { aim, controlAt, hasChanged } from "./aim.js";
import { dispatch } from "./builtins.js";
import { optionsOf } from "./fields.js";
import { latest, survey } from "./observe.js";
import { enter } from "./work.js";

/** @typedef {import("./builtins.js").El} El */
/** @typedef {{miss?: string, done?: boolean, empty?: boolean}} Edit */

const setInputValue = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")?.set;

/** @param {El} el */
function announce(el) {
  dispatch(el, "input");
  dispatch(el, "change");
  return { done: true };
}

/**
 * Sets a value past any setter that a framework has put on the element.
 * @param {El} el
 * @param {string} value
 */
function pick(el, value) {
  if (setInputValue) Reflect.apply(setInputValue, el, [value]);
  return announce(el);
}

/**
 * Each edit is done, or leaves the rest to real keys.
 * @type {Record<string, (el: El, value: any) => Edit>}
 */
const edits = {
  press: () => ({}),
  type(el, /** @type {{text: string, append: boolean}} */ { text, append }) {
    if (el.localName === "input" && /^(date|time|month|week|datetime-local|color|range)$/.test(el.type)) return pick(el, text);
    if (el.readOnly) return { miss: "disabled" };
    if (el.select) el.select();
    else getSelection()?.selectAllChildren(el);
    if (append) getSelection()?.collapseToEnd();
    return { empty: el.value === "" };
  },
  select(el, /** @type {{value: string, place: number}} */ { value, place }) {
    if (el.localName !== "select") return { miss: "gone" };
    const option = [...el.options].find((o) => o.value === value && !o.disabled) ?? optionsOf(el)[place];
    if (!option) return { miss: "gone" };
    el.options.selectedIndex = option.index;
    return announce(el);
  },
  slide(el, /** @type {string} */ end) {
    return el.localName === "input" ? pick(el, end === "min" ? el.min || "0" : el.max || "100") : {};
  },
  upload(el, /** @type {{name: string, type: string, data: string}} */ { name, type, data }) {
    const transfer = new DataTransfer();
    transfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name, { type }));
    el.files = transfer.files;
    return announce(el);
  },
};

/**
 * Gives a control the focus, and begins an edit.
 * @param {number} index
 * @param {boolean} verify as in aim
 * @param {string} verb
 * @param {unknown} value
 * @returns {Edit}
 */
export function edit(index, verify, verb, value) {
  enter(0);
  if (verify && hasChanged()) return { miss: "changed" };
  const control = controlAt(index);
  if (!control) return { miss: "gone" };
  const { el } = control.box;
  if (el.matches(":disabled")) return { miss: "disabled" };
  // A field that filling the form has uncovered or enabled is fair to use.
  if (control.obstacle === "covered" && aim(index, false).miss) return { miss: "covered" };
  if (verb !== "upload") {
    if (!el.checkVisibility({ visibilityProperty: true })) return { miss: control.handle.veil ? "veiled" : "gone" };
    el.focus();
    // Text must never land in another field, least of all a password.
    if (verb === "type" && !el.contains(/** @type {Document} */ (el.getRootNode()).activeElement)) return { miss: "covered" };
  }
  return edits[verb](el, value);
}

/**
 * Finds an option of the list that a scripted select has opened, and gives it an index.
 * @param {string} label
 */
export function findOption(label) {
  const now = survey();
  const place = now.widgets.findIndex((w) => /^(option|menuitem|generic)/.test(w.role) && w.label === label && !w.obstacle);
  if (place < 0 || !latest.survey) return { miss: "gone" };
  latest.survey.widgets.push(now.widgets[place]);
  return { index: latest.survey.controls.push(now.controls[place]) - 1 };
}
