// Knows what each element listens for, directly or through an ancestor.

import { selectAll, wrap } from "./builtins.js";

export const CLICK = 1, DOUBLE = 2, CONTEXT = 4, HOVER = 8, KEY = 16, DOWN = 32, MOVE = 64, DROP = 128, SCROLL = 256, ANIMATION = 512, RIPPLE = 1024, BLUR = 2048;

/** @type {Map<string, number>} */
const eventBits = new Map([
  ["click", CLICK], ["mouseup", CLICK], ["pointerup", CLICK], ["dblclick", DOUBLE], ["doubleclick", DOUBLE],
  ["contextmenu", CONTEXT], ["mouseenter", HOVER], ["mouseover", HOVER], ["pointerenter", HOVER], ["pointerover", HOVER],
  ["keydown", KEY], ["keyup", KEY], ["keypress", KEY], ["mousedown", DOWN], ["pointerdown", DOWN],
  ["mousemove", MOVE], ["pointermove", MOVE], ["drop", DROP], ["scroll", SCROLL], ["dragleave", RIPPLE], ["blur", BLUR],
  ["transitionend", ANIMATION], ["animationend", ANIMATION], ["webkittransitionend", ANIMATION],
]);

/** @type {WeakMap<object, Map<string, Set<any>>>} */
const registry = new WeakMap();

wrap(EventTarget.prototype, "addEventListener", (call, self, args) => {
  if (eventBits.has(args[0]) && args[1]) {
    const types = registry.get(self ?? window) ?? new Map();
    registry.set(self ?? window, types.set(args[0], (types.get(args[0]) ?? new Set()).add(args[1])));
  }
  return call();
});
wrap(EventTarget.prototype, "removeEventListener", (call, self, args) => {
  registry.get(self ?? window)?.get(args[0])?.delete(args[1]);
  return call();
});

/**
 * What an element listens for.
 * @typedef {object} Ears
 * @property {number} bits
 * @property {number} sure the bits that are meant for this very element, not for its content
 * @property {any[]} keyHandlers
 */

/** @returns {Ears} */
const deaf = () => ({ bits: 0, sure: 0, keyHandlers: [] });
const NO_EARS = deaf();

/** @type {Map<Element, Ears>} what ancestors listen for on an element's behalf */
let delegated = new Map();
/** React keeps an element's handlers in a property whose name ends at random. */
let reactProps = "";

export function forgetDelegation() {
  delegated = new Map();
}

/**
 * @param {Ears} ears
 * @param {number} bit
 * @param {any} handler
 * @param {boolean} sure
 */
function hear(ears, bit, handler, sure) {
  ears.bits |= bit;
  if (sure) ears.sure |= bit;
  if (bit === KEY) ears.keyHandlers.push(handler);
}

/**
 * @param {any} root
 * @param {string} selector
 * @param {number} bit
 * @param {any} handler
 */
function delegate(root, selector, bit, handler) {
  const scope = root === window ? document : root;
  for (const el of selectAll(scope, selector.replace(/^\s*>/, ":scope>"))) {
    const ears = delegated.get(el) ?? deaf();
    delegated.set(el, ears);
    hear(ears, bit, handler, true);
  }
}

const sourceOf = Function.prototype.toString;
/** @type {WeakMap<object, {selectors: string[], keys: string[]}>} */
const readings = new WeakMap();
const keyNames = /** @type {const} */ ([
  ["Enter", /["'`]enter["'`]|ENTER|==\s*13\b|\b13\s*[!=]=|case 13\b/i], ["Escape", /["'`]esc(ape)?["'`]|ESC|==\s*27\b|\b27\s*[!=]=|case 27\b/i],
  ["ArrowDown", /ArrowDown|==\s*40\b|case 40\b/], ["ArrowUp", /ArrowUp|==\s*38\b|case 38\b/],
  ["ArrowRight", /ArrowRight|==\s*39\b|case 39\b/], ["ArrowLeft", /ArrowLeft|==\s*37\b|case 37\b/],
  ["Delete", /["'`]Delete["'`]|==\s*46\b|case 46\b/],
]);

/**
 * Reads from a handler's source which elements and keys it looks for.
 * @param {any} handler
 */
export function readHandler(handler) {
  const fn = typeof handler === "function" ? handler : handler?.handleEvent;
  if (typeof fn !== "function") return { selectors: [], keys: [] };
  let reading = readings.get(fn);
  if (!reading) {
    const source = String(Reflect.apply(sourceOf, fn, []));
    const found = (/** @type {RegExp} */ pattern) => Array.from(source.matchAll(pattern), (m) => m[2]);
    const selectors = [
      // A handler that acts when the target is not somewhere closes a pop-up.
      ...found(/(?<![!\w.$])[\w.$?]*\.(?:closest|matches)\((["'`])((?:(?!\1).)+)\1\)/g),
      ...found(/(?<![!\w.$])[\w.$]*target\.classList\.contains\((["'`])([\w-]+)\1/g).map((name) => "." + name),
      ...found(/target\.(dataset)\.(\w+)/g).map((name) => `[data-${name.replace(/[A-Z]/g, "-$&")}]`),
      ...found(/target\.id\s*===?\s*(["'`])([\w-]+)\1/g).map((id) => "#" + id),
      ...found(/target\.(?:tagName|nodeName)\s*===?\s*(["'`])(\w+)\1/g),
    ];
    const keys = keyNames.filter(([, pattern]) => pattern.test(source)).map(([name]) => String(name));
    const letters = found(/\.key\s*===?\s*(["'`])([!-~])\1/g);
    reading = { selectors, keys: [...keys, ...letters] };
    readings.set(fn, reading);
  }
  return reading;
}

/**
 * @param {Ears} ears
 * @param {any} target
 * @param {number} bit
 * @param {any} handler
 */
function hearHandler(ears, target, bit, handler) {
  const selectors = bit & (CLICK | DOUBLE | CONTEXT | DOWN) ? readHandler(handler).selectors : [];
  for (const selector of selectors) delegate(target, selector, bit, handler);
  hear(ears, bit, handler, false);
}

/**
 * Returns jQuery's own list of a target's handlers, which has the selectors.
 * @param {any} target
 * @returns {Record<string, {selector?: string, handler: any}[]> | undefined}
 */
function jQueryEvents(target) {
  if (target !== window) {
    for (const key of Object.keys(target)) if (key.startsWith("jQuery") && target[key]?.events) return target[key].events;
  }
  return Reflect.get(window, "jQuery")?._data?.(target, "events");
}

/**
 * @param {Ears} ears
 * @param {any} target
 * @param {Map<string, Set<any>>} types
 */
function hearRegistered(ears, target, types) {
  const reactRoot = target !== window && types.has("dblclick") && Object.keys(target).find((key) => /^_(_reactContainer|reactListening)/.test(key));
  if (reactRoot) {
    const container = Object.keys(target).find((key) => key.startsWith("__reactContainer$"));
    if (container) reactProps = container.replace("Container", "Props");
    if (target !== document) return;
  }
  const events = jQueryEvents(target);
  for (const [type, handlers] of types) {
    const bit = eventBits.get(type) ?? 0;
    for (const entry of events?.[type] ?? []) {
      if (entry.selector) delegate(target, entry.selector, bit, entry.handler);
      else hearHandler(ears, target, bit, entry.handler);
    }
    // One of the handlers is jQuery's, or React's, which hears everything.
    if (handlers.size <= (events?.[type] ? 1 : 0) + (reactRoot ? 2 : 0)) continue;
    for (const handler of handlers) hearHandler(ears, target, bit, handler);
  }
}

/**
 * Returns what a target listens for. Its ancestors must have been asked before.
 * @param {any} target
 * @returns {Ears}
 */
export function earsOf(target) {
  const types = registry.get(target);
  const props = reactProps && target[reactProps];
  const compiled = target.__click ?? target.$$click;
  const inline = target.onclick || target.ondblclick || target.onmousedown || target.onmouseover || target.onmouseenter ||
    target.oncontextmenu || target.onkeydown || target.onkeyup || target.onkeypress || target.onpointerdown || target.ondrop;
  if (!types && !props && !inline && !compiled) return delegated.get(target) ?? NO_EARS;
  const ears = delegated.get(target) ?? deaf();
  if (types) hearRegistered(ears, target, types);
  if (compiled) hear(ears, CLICK, compiled, true);
  if (props) {
    for (const name of Object.keys(props)) {
      if (name.startsWith("on") && props[name]) hear(ears, eventBits.get(name.slice(2).toLowerCase()) ?? 0, props[name], true);
    }
  } else if (inline && !Object.hasOwn(target, "_reactRootContainer")) {
    for (const [type, bit] of eventBits) {
      const handler = target["on" + type];
      if (handler) hearHandler(ears, target, bit, handler);
      if (handler && target.hasAttribute?.("on" + type)) ears.sure |= bit;
    }
  }
  return ears;
}

/**
 * Reports whether the app is told when an animation of the element ends.
 * @param {Element} el
 */
export function awaitsAnimation(el) {
  for (let at = /** @type {any} */ (el); at; at = at.parentNode ?? at.host) {
    const types = registry.get(at);
    const props = reactProps && at[reactProps];
    if (props?.onTransitionEnd || props?.onAnimationEnd || at.ontransitionend || at.onanimationend) return true;
    const hearsAll = reactProps && types?.has("dblclick");
    if (!hearsAll && (types?.get("transitionend")?.size || types?.get("animationend")?.size)) return true;
  }
  return false;
}
