// Tells where the controls are, and how a config can name them.

import { controlAt } from "./aim.js";
import { selectAll } from "./builtins.js";
import { shownArea } from "./masks.js";

/**
 * Returns the selectors that match only this element, the most readable first.
 * @param {Element} el
 * @returns {string[]}
 */
function ownSelectors(el) {
  const tag = el.localName;
  const written = (/** @type {string} */ name) => /^[a-z][\w-]*$/i.test(name) && !/\d{3}|\d[a-z]+\d/i.test(name);
  const having = (/** @type {string[]} */ ...names) =>
    names.every((name) => el.hasAttribute(name)) ? tag + names.map((name) => `[${name}=${JSON.stringify(el.getAttribute(name))}]`).join("") : "";
  const MAX_LENGTH = 80;
  const candidates = [
    having("data-testid"), written(el.getAttribute("id") ?? "") ? `#${el.getAttribute("id")}` : "",
    having("name"), having("name", "value"), having("href"), having("action"), having("aria-label"),
    ...[...el.classList].filter(written).map((name) => `${tag}.${name}`), tag,
  ];
  const root = /** @type {Document} */ (el.getRootNode());
  return candidates.filter((selector) => selector && selector.length <= MAX_LENGTH && selectAll(root, selector).length === 1);
}

/**
 * Returns a selector by position, from the nearest ancestor that has one of its own.
 * @param {Element} el
 * @returns {string}
 */
function selectorByPosition(el) {
  const parent = el.parentElement;
  const twins = [...(el.parentNode?.children ?? [])].filter((other) => other.localName === el.localName);
  const step = twins.length > 1 ? `${el.localName}:nth-of-type(${twins.indexOf(el) + 1})` : el.localName;
  return parent ? `${ownSelectors(parent)[0] ?? selectorByPosition(parent)} > ${step}` : step;
}

/**
 * Returns a control's area without scrolling, and selectors for it.
 * @param {number} index
 */
export function inspectControl(index) {
  const el = controlAt(index)?.box.el;
  return el ? { ...shownArea(index), selectors: [...ownSelectors(el), selectorByPosition(el)] } : {};
}

/** Scrolls to the top, and returns the height of the whole document. */
export function wholePage() {
  scrollTo({ top: 0, left: 0, behavior: "instant" });
  return { height: document.documentElement.scrollHeight };
}
