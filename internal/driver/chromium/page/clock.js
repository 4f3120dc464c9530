// Tracks the app's timers, and fires early those that an action started.
//
// Timers are ordered on a logical clock that only they advance, so the same ones fire
// in each run, however fast the machine is.

import { callAsBrowser, realCancelFrame, realClear, realNow, wrap } from "./builtins.js";
import { BACKGROUND, enter, work } from "./work.js";

// A step stands for the two seconds that a person takes between actions.
export const STEP_MS = 2000;
// A toast lives for up to six seconds. Longer timers are timeouts and are left alone.
const LONGEST_AGED_MS = 6000;
const FRAME_MS = 16;

/**
 * @typedef {object} Timer
 * @property {() => void} run
 * @property {() => void} cancel stops the browser's own timer
 * @property {number} delay
 * @property {number} at when it is due on the logical clock
 * @property {number} due when it is due on the page's clock
 * @property {number} depth
 * @property {boolean} repeats
 * @property {boolean} polls whether it was seen to make a request
 */

export const clock = {
  logical: 0,
  horizon: STEP_MS,
  /** How many ms the page's clock is ahead. */
  shift: 0,
  /** @type {Timer | null} */
  running: null,
};

/** @type {Map<string, Timer>} */
const timers = new Map();

const pageNow = () => realNow() + clock.shift;

/**
 * @param {string} family timers of one family share their ids
 * @param {(id: number) => void} cancel
 * @param {(args: any[]) => {delay: number, pass: () => any[], repeats?: boolean}} read
 * @returns {Parameters<typeof wrap>[2]}
 */
function scheduler(family, cancel, read) {
  return (call, _, args) => {
    const callback = args[0];
    if (typeof callback !== "function") return call();
    const { delay, pass, repeats = false } = read(args);
    /** @type {Timer} */
    const timer = {
      delay, repeats, polls: false, depth: work.depth, at: clock.logical + delay, due: pageNow() + delay,
      cancel: () => cancel(id),
      run() {
        if (!repeats) timers.delete(family + id);
        advance(timer);
        clock.running = timer;
        try {
          Reflect.apply(callback, window, pass());
        } finally {
          clock.running = null;
        }
      },
    };
    args[0] = timer.run;
    const id = call();
    timers.set(family + id, timer);
    if (timer.depth !== BACKGROUND) work.activity++;
    return id;
  };
}

/** @param {Timer} timer */
function advance(timer) {
  const foreground = timer.depth !== BACKGROUND;
  if (foreground && timer.at <= clock.horizon) clock.logical = Math.max(clock.logical, timer.at);
  timer.at = clock.logical + timer.delay;
  timer.due = pageNow() + timer.delay;
  enter(foreground ? timer.depth + 1 : BACKGROUND);
}

/** @param {any[]} args */
function readTimeout(args) {
  const pass = () => Reflect.apply(realSlice, args, [2]);
  return { delay: args[1] > 1 ? Number(args[1]) : 1, pass };
}

const realSlice = Array.prototype.slice;
const realCancelIdle = window.cancelIdleCallback.bind(window);
const idleDeadline = { didTimeout: false, timeRemaining: () => FRAME_MS };

wrap(window, "setTimeout", scheduler("t", realClear, readTimeout));
wrap(window, "setInterval", scheduler("t", realClear, (args) => ({ ...readTimeout(args), repeats: true })));
wrap(window, "requestAnimationFrame", scheduler("f", realCancelFrame, () => ({ delay: FRAME_MS, pass: () => [pageNow()] })));
wrap(window, "requestIdleCallback", scheduler("i", realCancelIdle, () => ({ delay: FRAME_MS, pass: () => [idleDeadline] })));
for (const [name, family] of [["clearTimeout", "t"], ["clearInterval", "t"], ["cancelAnimationFrame", "f"], ["cancelIdleCallback", "i"]]) {
  wrap(window, name, (call, _, args) => {
    timers.delete(family + args[0]);
    return call();
  });
}

/**
 * Shifts every clock alike: debouncers compare them with each other. Apps keep
 * references to Date.now, so this cannot wait for the first shift.
 */
export function shiftClocks() {
  const realDate = Date.now;
  const shiftedDate = () => realDate() + Math.ceil(clock.shift);
  wrap(Date, "now", shiftedDate);
  wrap(Performance.prototype, "now", pageNow);
  window.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (target, args, kind) => Reflect.construct(target, args.length ? args : [shiftedDate()], kind),
  });
  const stamp = Object.getOwnPropertyDescriptor(Event.prototype, "timeStamp")?.get;
  Object.defineProperty(Event.prototype, "timeStamp", {
    get() {
      return stamp && Reflect.apply(stamp, this, []) + clock.shift;
    },
  });
}

/**
 * Returns the foreground timer that is due first, if that is before the limit.
 * @param {number} limit
 */
export function nextTimer(limit) {
  let first = null;
  for (const timer of timers.values()) {
    if (timer.depth !== BACKGROUND && timer.at <= limit && (!first || timer.at < first.at)) first = timer;
  }
  return first;
}

/** @param {Timer} timer */
export function fireEarly(timer) {
  clock.shift += Math.max(0, timer.due - pageNow());
  if (!timer.repeats) timer.cancel();
  callAsBrowser(timer.run);
}

/**
 * Fires once the standing intervals, which may flush what an action queued.
 * @param {boolean} frames whether to fire the animation loops too, since the browser does not
 */
export function flushIntervals(frames) {
  let fired = false;
  for (const [key, timer] of new Map(timers)) {
    const standing = timer.repeats ? !timer.polls && timer.delay <= STEP_MS : frames && key[0] !== "t";
    if (standing && timer.depth === BACKGROUND && timers.has(key)) {
      if (!timer.repeats) timer.cancel();
      callAsBrowser(timer.run);
      fired = true;
    }
  }
  return fired;
}

/**
 * Ends a step. What still repeats belongs to the background from now on, while a
 * single short timer grows older with each step.
 * @param {boolean} age
 */
export function closeClock(age) {
  for (const timer of timers.values()) {
    const single = timer.depth === 0 && !timer.repeats && timer.delay <= LONGEST_AGED_MS;
    if (!age || !single || work.openRequests > 0) timer.depth = BACKGROUND;
  }
  clock.logical = clock.horizon;
  clock.horizon += STEP_MS;
}
