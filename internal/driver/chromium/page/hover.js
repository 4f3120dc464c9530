// Finds what style sheets show only under the pointer, such as a drop-down menu.

import { selectAll } from "./builtins.js";

/**
 * @typedef {object} HoverRule
 * @property {string} host selects what must be hovered
 * @property {string} shown selects what appears then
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
 * @param {HoverRule[]} found
 */
function addHoverRule(selector, found) {
  // Utility frameworks write "a:hover b" as "b:is(:where(a):hover *)".
  const plain = selector.replace(/^(.*):is\(:where\((.*)\):hover \*\)$/, "$2:hover $1");
  const parts = /^(.*?)(?<!\\):hover\b(\S*?[\s>+~].*)$/.exec(plain);
  if (parts && !parts[2].includes("::")) found.push({ host: parts[1], shown: parts[1] + parts[2].replace(/(?<!\\):hover\b/g, "") });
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
      for (const one of selector.split(/,(?![^(]*\))/)) addHoverRule(one.trim(), found);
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
 * Notes, for each element that hovering shows, the selector of what to hover.
 * @param {Document | ShadowRoot} root
 * @param {Map<Element, string>} hosts
 */
export function findHoverShown(root, hosts) {
  for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) {
    for (const rule of hoverRulesOf(sheet)) {
      for (const el of selectAll(root, rule.shown)) hosts.set(el, rule.host);
    }
  }
}
