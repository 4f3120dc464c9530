// Groups fields with the buttons that send them, with or without a form element.

import { attr } from "./builtins.js";
import { isComplaint } from "./fields.js";
import { labelOf, textOf } from "./names.js";
import { isDialog } from "./reach.js";
import { holds, inside, nearest } from "./tree.js";

/** @typedef {import("./tree.js").Box} Box */
/** @typedef {import("./tree.js").Tree} Tree */
/** @typedef {import("./controls.js").Control} Control */

const sending = /\b(submit|save|send|add|create|log ?in|sign ?(in|up)|register|next|continue|search|go|ok|apply|confirm|update|done|finish|pay|order|post|verify|subscribe|primary)\b/i;
const declining = /\b(cancel|close|back|previous|reset|clear|delete|remove|dismiss|show|hide|toggle|open|help|forgot)\b|^[×✕x]$/i;
const boundsForms = /^(main|nav|header|aside|body|li)$/;
// Component libraries wrap a field in about this many elements.
const FORM_LEVELS = 8;

/** @param {Control} control */
function takesValue({ field, role }) {
  return field || role === "combobox";
}

/** @param {Control} control */
function isButton({ role, verbs, box }) {
  if (role === "link") return /\b(btn|button)\b/.test(box.classes) && /^(#?|javascript:.*)$/.test(attr(box.el, "href"));
  return role === "button" ? box.tag !== "summary" : role === "generic" && verbs[0] === "click" && /btn|button|submit/i.test(box.classes + box.id);
}

/**
 * Chooses the button that most likely sends some fields.
 * @param {Tree} tree
 * @param {Control[]} buttons
 */
function likelySubmit(tree, buttons) {
  const label = (/** @type {Control} */ c) => labelOf(tree, c.box, false);
  const willing = buttons.filter((c) => !declining.test(label(c)) && c.box.el.type !== "reset" && !c.box.el.hasAttribute("aria-haspopup"));
  return willing.findLast((c) => attr(c.box.el, "type") === "submit" || sending.test(label(c))) ??
    willing.findLast((c) => sending.test(c.box.classes)) ?? (willing.length <= 2 ? willing.find((c) => textOf(c.box) || c.box.tag === "input") : undefined);
}

// A field may be followed by a button or two of its own, but not by this many.
const STRANGERS = 3;

/**
 * Reports whether a lone line of text, such as a bar's search field, has nothing to do with a later button.
 * @param {Tree} tree
 * @param {Control} field
 * @param {Control} button
 * @param {Control[]} controls
 */
function standsApart(tree, field, button, controls) {
  const amid = controls.slice(controls.indexOf(field) + 1, controls.indexOf(button));
  if (field.box.tag !== "input" || amid.some(takesValue)) return false;
  return amid.filter((c) => !declining.test(labelOf(tree, c.box, false))).length >= STRANGERS;
}

/**
 * Finds the smallest container in which a button follows a field that has no form.
 * @param {Tree} tree
 * @param {Control} field
 * @param {Control[]} buttons
 * @param {Control[]} controls
 */
function looseGroup(tree, field, buttons, controls) {
  const later = buttons.filter((c) => !c.form && c.box.order > field.box.order && (c.obstacle === "covered") === (field.obstacle === "covered"));
  for (let box = field.box.parent, level = 0; box && level < FORM_LEVELS; box = box.parent, level++) {
    const container = box;
    const near = later.filter((c) => holds(container, c.box));
    // What follows a list of records belongs to the list.
    if (near.some((c) => c.box.rowBox && c.box.rowBox.controls > 1 && c.box.list !== field.box.list && !holds(c.box.rowBox, field.box) && c.box.rowBox.parent?.tag !== "div")) return null;
    const submit = likelySubmit(tree, near);
    if (submit) return standsApart(tree, field, submit, controls) ? null : { container, submit };
    if (isDialog(box) || boundsForms.test(box.tag)) return null;
  }
  return null;
}

// The body and the footer of a dialog or a card meet within this many levels of its form.
const FOOTER_LEVELS = 3;
// Besides its form, it holds no more than a cross and a few buttons.
const MAX_FOOTER_CONTROLS = 5;

/**
 * Finds the button that sends a form from outside it, as those in a dialog's footer do.
 * @param {Tree} tree
 * @param {Box} form
 * @param {Control[]} buttons
 */
function footerSubmit(tree, form, buttons) {
  // A lone field, such as a filter above a list, is sent with Enter.
  if (form.controls < 2 && !nearest(form, isDialog)) return undefined;
  const rest = (/** @type {Box} */ box) => box.controls - form.controls;
  for (let box = form.parent, level = 0; box && level < FOOTER_LEVELS && rest(box) <= MAX_FOOTER_CONTROLS; box = box.parent, level++) {
    const container = box;
    const after = buttons.filter((c) => !c.form && c.box.order > form.last && holds(container, c.box));
    const submit = likelySubmit(tree, after);
    // What follows a table or a list belongs to that, and the form is its filter.
    if (submit && tree.boxes.slice(form.last + 1, submit.box.order).some((b) => /^(table|ul|ol)$/.test(b.tag) && !holds(b, submit.box))) break;
    if (submit && sending.test(labelOf(tree, submit.box, false) + " " + submit.box.classes)) return submit;
    if (isDialog(box) || boundsForms.test(box.tag)) break;
  }
  return undefined;
}

/**
 * @param {Tree} tree
 * @param {Box | undefined} container
 */
function complaintAround(tree, container) {
  if (!container) return undefined;
  const found = inside(tree, container).find(isComplaint);
  if (found) return found;
  // A server's message often stands a little before the form.
  const REACH = 40;
  return tree.boxes.slice(Math.max(0, container.order - REACH), container.order).findLast(isComplaint) ??
    tree.boxes.slice(container.last + 1, container.last + 3).find(isComplaint);
}

/**
 * Returns the ui.Forms, and tells each control its form.
 * @param {Tree} tree
 * @param {Control[]} controls
 */
export function findForms(tree, controls) {
  /** @type {{method?: string, link?: string, rejected?: boolean, complaint?: string}[]} */
  const forms = [];
  /**
   * @param {Control[]} members
   * @param {Box | undefined} container
   * @param {{method?: string, link?: string}} facts
   */
  const add = (members, container, facts) => {
    const complaint = complaintAround(tree, container);
    forms.push({ ...facts, rejected: complaint && true, complaint: complaint && textOf(complaint) });
    for (const member of members) member.form = forms.length;
  };
  const buttons = controls.filter((c) => isButton(c) && !formElementOf(c));
  for (const [form, members] of byFormElement(controls)) {
    const box = tree.boxOf.get(form), own = members.filter(isButton);
    const native = own.filter((c) => c.box.el.type === "submit" || c.box.el.type === "image");
    const submits = native.length > 0 ? native : [likelySubmit(tree, own) ?? (box && footerSubmit(tree, box, buttons))].flatMap((c) => c ?? []);
    for (const button of submits) button.submits = true;
    add([...members.filter(takesValue), ...submits], box, destinationOf(form));
  }
  for (const field of controls) {
    if (field.form || !(field.verbs[0] === "type" || field.verbs[0] === "upload")) continue;
    const group = looseGroup(tree, field, buttons, controls);
    if (group) {
      group.submit.submits = true;
      const fields = controls.filter((c) => takesValue(c) && !c.form && holds(group.container, c.box) && c.box.order < group.submit.box.order);
      add([...fields, group.submit], group.container, {});
    } else if (field.box.tag === "input" && field.role === "textbox") add([field], undefined, {});
  }
  return forms;
}

/** @param {Control} control */
function formElementOf({ box }) {
  return box.el.form ?? box.el.closest("form");
}

/**
 * Returns the controls of each form element that has a field or a submit button.
 * @param {Control[]} controls
 */
function byFormElement(controls) {
  /** @type {Map<HTMLFormElement, Control[]>} */
  const members = new Map();
  for (const control of controls) {
    const form = (takesValue(control) || isButton(control)) && formElementOf(control);
    if (!form) continue;
    if (!members.has(form)) members.set(form, []);
    members.get(form)?.push(control);
  }
  return [...members].filter(([, all]) => all.some((c) => c.field || c.box.el.type === "submit"));
}

/** @param {HTMLFormElement} form */
function destinationOf(form) {
  const method = attr(form, "method").toLowerCase();
  if (method === "dialog" || (!method && !form.hasAttribute("action"))) return {};
  return { method: method === "post" ? method : "get", link: URL.parse(attr(form, "action"), document.baseURI)?.href };
}
