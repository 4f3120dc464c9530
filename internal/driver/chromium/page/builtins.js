// Keeps the browser's own functions usable on a page that replaces them.

/**
 * Any element, with the members of the kinds that take input.
 * @typedef {HTMLInputElement & {options: HTMLOptionsCollection, control: HTMLElement | null}} El
 */

/**
 * Routes the calls of a method through a function, and keeps the method's looks.
 * @param {any} owner
 * @param {string} name
 * @param {(call: () => any, self: any, args: any[]) => any} around
 */
export function wrap(owner, name, around) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  owner[name] = new Proxy(original, {
    apply: (target, self, args) => around(() => Reflect.apply(target, self, args), self, args),
  });
}

/** @type {[any, string][]} */
const reliedOn = [
  [Array, "from isArray"],
  [Array.prototype, "at concat every filter find findLast flatMap includes indexOf join map push slice some sort toJSON toReversed"],
  [String.prototype, "endsWith includes indexOf matchAll replace slice split startsWith toLowerCase trim toJSON"],
  [Object, "assign keys"],
  [Object.prototype, "toJSON"],
  [JSON, "stringify"],
  [Math, "abs max min round"],
  [RegExp.prototype, "exec test"],
  [Document.prototype, "elementFromPoint getElementById querySelector querySelectorAll"],
  [Element.prototype, "closest getAttribute getBoundingClientRect getClientRects hasAttribute matches querySelector querySelectorAll scrollIntoView"],
  [HTMLElement.prototype, "focus"],
];

const originals = reliedOn.flatMap(([owner, names]) =>
  names.split(" ").map((name) => ({ owner, name, value: owner[name], replacement: undefined, replaced: false })),
);

/**
 * Runs a job with the functions that it relies on put back for the while.
 * @template T
 * @param {() => T} job
 * @returns {T}
 */
export function withBuiltins(job) {
  for (let i = 0; i < originals.length; i++) {
    const o = originals[i];
    o.replacement = o.owner[o.name];
    o.replaced = o.replacement !== o.value;
    if (o.replaced) Reflect.set(o.owner, o.name, o.value);
  }
  try {
    return job();
  } finally {
    for (let i = 0; i < originals.length; i++) {
      const o = originals[i];
      if (o.replaced) Reflect.set(o.owner, o.name, o.replacement);
    }
  }
}

export const realNow = performance.now.bind(performance);
export const realTimeout = window.setTimeout.bind(window);
export const realClear = window.clearTimeout.bind(window);
export const realFrame = window.requestAnimationFrame.bind(window);
export const realCancelFrame = window.cancelAnimationFrame.bind(window);
const { addEventListener: realListen, dispatchEvent: realDispatch } = EventTarget.prototype;

/**
 * Listens without counting as one of the app's listeners.
 * @param {EventTarget} target
 * @param {string} type
 * @param {(event: any) => void} listener
 * @param {AddEventListenerOptions} [options]
 */
export function listen(target, type, listener, options = { capture: true, passive: true }) {
  Reflect.apply(realListen, target, [type, listener, options]);
}

/**
 * @param {EventTarget} target
 * @param {string} type
 */
export function dispatch(target, type) {
  Reflect.apply(realDispatch, target, [new Event(type, { bubbles: true, composed: true })]);
}

const trampoline = new EventTarget();

/**
 * Calls a function as the browser would, so that what it throws is uncaught. In a
 * sandbox without scripts it does nothing.
 * @param {() => void} callback
 */
export function callAsBrowser(callback) {
  listen(trampoline, "call", callback, { once: true });
  dispatch(trampoline, "call");
}

/**
 * @param {Element} el
 * @param {string} name
 */
export function attr(el, name) {
  return el.getAttribute(name) ?? "";
}

/**
 * Finds nothing for a selector that the browser cannot parse.
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {NodeListOf<Element> | Element[]}
 */
export function selectAll(root, selector) {
  try {
    return root.querySelectorAll(selector);
  } catch {
    return [];
  }
}

/**
 * Makes one line of a text. The ellipsis tells redaction that a secret may be cut.
 * @param {string} text
 * @param {number} [limit]
 */
export function line(text, limit = 80) {
  const flat = text.replace(/\s+/g, " ").trim();
  return flat.length > limit ? flat.slice(0, limit).replace(/[\uD800-\uDBFF]$/, "") + "…" : flat;
}

/** @param {string} list */
export function words(list) {
  return new Set(list.split(" "));
}
