// Finds what style sheets show only under the pointer, such as a drop-down menu.

import { selectAll } from "./builtins.js";

/**
 * @typedef {object} HoverRule
 * @property {string} host selects what must be hovered
 * @property {string} shown selects what appears then
 * @property {boolean} displays whether it undoes "display: none"
 */

/** @type {WeakMap<CSSStyleSheet, {count: number, rules: HoverRule[]}>} */
const sheetRules = new WeakMap();

/** @param {CSSStyleDeclaration} style */
function reveals(style) {
  return (style.display !== "" && style.display !== "none") || style.visibility === "visible" || Number(style.opacity) > 0 ||
    style.left === "auto" || parseFloat(style.maxHeight) > 0;
}

/**
 * @param {string} selector
 * @param {boolean} displays
 * @param {HoverRule[]} found
 */
function addHoverRule(selector, displays, found) {
  // Utility frameworks write "a:hover b" as "b:is(:where(a):hover *)".
  const plain = selector.replace(/^(.*):is\(:where\((.*)\):hover \*\)$/, "$2:hover $1");
  const parts = /^(.*?)(?<!\\):hover\b(\S*?[\s>+~].*)$/.exec(plain);
  if (parts && !parts[2].includes("::") && CSS.supports(`selector(${parts[1]})`)) found.push({ displays, host: parts[1], shown: parts[1] + parts[2].replace(/(?<!\\):hover\b/g, "") });
}

/**
 * @param {CSSRuleList} rules
 * @param {string} outer the selector of the rule that these are nested in
 * @param {HoverRule[]} found
 */
function collectHoverRules(rules, outer, found) {
  for (let i = 0, count = rules.length; i < count; i++) {
    const rule = /** @type {CSSStyleRule & {media?: MediaList, styleSheet?: CSSStyleSheet}} */ (rules[i]);
    const own = rule.selectorText;
    const selector = own === undefined ? outer : outer ? own.replace(/&/g, outer) : own;
    if (selector.includes(":hover") && rule.style && reveals(rule.style)) {
      for (const one of selector.split(/,(?![^(]*\))/)) addHoverRule(one.trim(), rule.style.display !== "", found);
    }
    if (rule.styleSheet) found.push(...hoverRulesOf(rule.styleSheet));
    else if (rule.cssRules?.length && (!rule.media || matchMedia(rule.media.mediaText).matches)) collectHoverRules(rule.cssRules, selector, found);
  }
}

/** @param {CSSStyleSheet} sheet */
function hoverRulesOf(sheet) {
  try {
    let known = sheetRules.get(sheet);
    if (known?.count !== sheet.cssRules.length) {
      known = { count: sheet.cssRules.length, rules: [] };
      collectHoverRules(sheet.cssRules, "", known.rules);
      sheetRules.set(sheet, known);
    }
    return known.rules;
  } catch {
    return []; // another origin's sheet cannot be read
  }
}

/**
 * Notes, for each element that hovering shows, the rule that does.
 * @param {Document | ShadowRoot} root
 * @param {Map<Element, HoverRule>} shown
 */
export function findHoverShown(root, shown) {
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
    for (const rule of hoverRulesOf(sheet)) {
      for (const el of selectAll(root, rule.shown)) if (!shown.get(el)?.displays) shown.set(el, rule);
    }
  }
}

/** @type {WeakMap<Element, boolean>} what was found while the pointer was elsewhere */
const hiddenAtRest = new WeakMap();

/**
 * Reports whether an element is hidden until its rule shows it. Many rules only restyle.
 * @param {HTMLElement} el
 * @param {CSSStyleDeclaration} style
 * @param {HoverRule} rule
 */
export function needsHover(el, style, rule) {
  if (style.display === "none") {
    const shows = rule.displays && el.style.display !== "none" && !el.parentElement?.closest(rule.host)?.matches(":hover");
    hiddenAtRest.set(el, shows);
    return shows;
  }
  if (el.parentElement?.closest(rule.host)?.matches(":hover")) return hiddenAtRest.get(el) ?? true;
  const { right, height } = el.getBoundingClientRect();
  const fading = el.getAnimations().length > 0 && hiddenAtRest.get(el) === true;
  hiddenAtRest.set(el, fading || style.visibility !== "visible" || style.opacity === "0" || right < 0 || (height === 0 && style.overflow !== "visible"));
  return hiddenAtRest.get(el);
}
