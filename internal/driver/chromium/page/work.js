// Knows which unfinished work the latest action caused.
//
// Work has a depth: 0 if input or loading started it, one more for each timer in
// between, or BACKGROUND if it goes on whatever the user does. New work takes the
// depth of the callback that runs.

import { listen, realClear, realNow, realTimeout } from "./builtins.js";

export const BACKGROUND = -1;

/**
 * Something that the page waits for, such as an answer.
 * @typedef {object} Hold
 * @property {number} depth
 * @property {number} since the value of work.waited at its start
 * @property {number} patience how many ms it is worth
 * @property {string} [request] its kind, if it is a request
 * @property {() => void} [expire]
 */

export const work = {
  depth: 0,
  /** Counts signs of life. The page is calm while it stands still. */
  activity: 0,
  /** Set when the app is owed a rendered frame. */
  needsFrame: false,
  /** @type {Set<Hold>} */
  holds: new Set(),
  /** Requests that are open, whoever made them. */
  openRequests: 0,
  /** How many ms the page has idled for holds. Time in which it computes does not use up their patience. */
  waited: 0,
  wake: () => {},
};

const channel = new MessageChannel();
const postHop = channel.port2.postMessage.bind(channel.port2);
/** @type {Set<() => void>} */
let hoppers = new Set();
channel.port1.onmessage = () => {
  const due = hoppers;
  hoppers = new Set();
  for (const resume of due) resume();
};

/** @param {() => void} resume */
export function nextTask(resume) {
  if (hoppers.size === 0) postHop(0);
  hoppers.add(resume);
}

function leaveBackground() {
  if (work.depth === BACKGROUND) work.depth = 0;
}

/**
 * Sets the depth for the running callback and the promises that it resolves.
 * @param {number} depth
 */
export function enter(depth) {
  work.depth = depth;
  if (depth === BACKGROUND) nextTask(leaveBackground);
  else stir();
}

export function stir() {
  if (work.depth === BACKGROUND) return;
  work.activity++;
  work.wake();
}

/**
 * @param {number} patience
 * @param {Partial<Hold>} [more]
 * @returns {Hold}
 */
export function hold(patience, more) {
  const held = { depth: work.depth, since: work.waited, patience, ...more };
  if (held.depth !== BACKGROUND) work.holds.add(held);
  return held;
}

/** @param {Hold} held */
export function release(held) {
  work.holds.delete(held);
  enter(held.depth);
}

/**
 * Holds until the first of some events.
 * @param {EventTarget} target
 * @param {string[]} types
 * @param {number} patience
 */
export function holdUntil(target, types, patience) {
  const held = hold(patience);
  for (let i = 0; i < types.length; i++) listen(target, types[i], () => release(held), { once: true, capture: true });
}

/**
 * Waits for a sign of life, or for some time.
 * @param {number} ms
 * @returns {Promise<void>}
 */
export function nap(ms) {
  return new Promise((resolve) => {
    const began = realNow();
    const timer = realTimeout(() => work.wake(), ms);
    work.wake = () => {
      work.wake = () => {};
      work.waited += Math.min(ms, realNow() - began);
      realClear(timer);
      resolve();
    };
  });
}

for (const type of ["pointerdown", "pointerup", "pointermove", "keydown", "beforeinput", "drop", "popstate", "hashchange", "DOMContentLoaded", "load", "transitionend", "animationend"]) {
  listen(window, type, (event) => event.isTrusted && enter(0));
}
