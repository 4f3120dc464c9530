// Elements are made only here, and a string only ever becomes a text node.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Record<string, string>} attributes or a class
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = "", ...children) {
  return fill(describe(document.createElement(tag), attributes), ...children);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes, ...children) {
  return fill(describe(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes), ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {string | Record<string, string | number>} attributes
 */
function describe(element, attributes) {
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (value !== "" || name !== "class") element.setAttribute(name, String(value));
  }
  return element;
}

/**
 * Replaces an element's children.
 * @template {Element} E
 * @param {E} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {string | Record<string, string>} attributes
 * @param {(button: HTMLButtonElement) => void} press
 * @param {...(Child | Child[])} children
 */
export function button(attributes, press, ...children) {
  const element = h("button", attributes, ...children);
  element.addEventListener("click", () => press(element));
  return element;
}

/**
 * @param {string} label
 * @param {(text: string) => void} search gets the text in lower case
 */
export function searchBox(label, search) {
  const box = h("input", { type: "search", placeholder: label, "aria-label": label });
  box.addEventListener("input", () => search(box.value.trim().toLowerCase()));
  return box;
}

// Long enough to read one word.
const COPIED_FOR = 1500;

/**
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  const copy = async (/** @type {HTMLButtonElement} */ element) => {
    element.dataset.says = (await toClipboard(text)) ? "Copied" : "Not allowed";
    announce(element.dataset.says);
    setTimeout(() => delete element.dataset.says, COPIED_FOR);
  };
  return button("copy", copy, label);
}

/** @param {string} text */
async function toClipboard(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A CI server's sandbox or plain HTTP leaves only the older way.
    document.addEventListener("copy", (event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    }, { once: true });
    return document.execCommand("copy");
  }
}

export const announcer = h("div", { class: "unseen", role: "status" });

/**
 * Tells a screen reader what has happened.
 * @param {string} text
 */
export function announce(text) {
  announcer.textContent = text;
}

/** @param {number} n */
export function figure(n) {
  return n.toLocaleString("en", { maximumFractionDigits: n < 10 ? 1 : 0 });
}

/**
 * @param {number} n
 * @param {string} noun
 */
export function count(n, noun) {
  return `${figure(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds > 0 && seconds < 1) return `${figure(seconds * 1000)} ms`;
  if (seconds < 120) return `${figure(seconds)} s`;
  return seconds < 7200 ? `${figure(seconds / 60)} min` : `${figure(seconds / 3600)} h`;
}

/**
 * The name of an action class, in which the verb and the labels stand out.
 * @param {string} name
 */
export function actionName(name) {
  return h("code", "deed", name.split(/(^\S+|"[^"]*")/).map((part, i) => (i % 2 ? h("b", "", part) : part)));
}

/**
 * @param {string} title
 * @param {...(Child | Child[])} children
 */
export function section(title, ...children) {
  return h("section", "", h("h3", "", title), ...children);
}

/**
 * Text that keeps its lines, and scrolls by keyboard too.
 * @param {string} text
 */
export function block(text) {
  return h("pre", { tabindex: "0" }, text);
}

/**
 * @param {string} title
 * @param {string} text
 */
export function nothing(title, text) {
  return h("div", "nothing", h("h2", "", title), h("p", "", text));
}

/**
 * A table in which numbers stand to the right.
 * @param {string[]} heads
 * @param {(Child | number)[][]} rows
 */
export function table(heads, rows) {
  const numeric = heads.map((_, i) => (rows.some((row) => typeof row[i] === "number") ? "number" : ""));
  const cells = (/** @type {(Child | number)[]} */ row) => row.map((cell, i) => h("td", numeric[i], typeof cell === "number" ? figure(cell) : cell));
  const head = h("thead", "", h("tr", "", heads.map((name, i) => h("th", numeric[i], name))));
  return h("div", { class: "table", tabindex: "0" }, h("table", "", head, h("tbody", "", rows.map((row) => h("tr", "", cells(row))))));
}

/**
 * Lets the arrow keys, Home and End move among a list's links or buttons.
 * @template {HTMLElement} E
 * @param {E} list
 * @param {boolean} choose also presses the one that is reached
 */
export function withArrows(list, choose) {
  list.addEventListener("keydown", (event) => {
    const items = [...list.querySelectorAll("a, button")].filter((item) => item instanceof HTMLElement);
    const at = items.findIndex((item) => item === document.activeElement);
    const to = { ArrowDown: at + 1, ArrowRight: at + 1, ArrowUp: at - 1, ArrowLeft: at - 1, Home: 0, End: items.length - 1 }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    items[to]?.focus();
    if (choose) items[to]?.click();
  });
  return list;
}
