// Waits until the app has finished reacting, and then observes it.

import { finish } from "./aim.js";
import { attr, callAsBrowser, listen, realFrame, realNow, realTimeout, withBuiltins } from "./builtins.js";
import { changes } from "./changes.js";
import { STEP_MS, clock, closeClock, fireEarly, flushIntervals, nextTimer } from "./clock.js";
import { WRITE_MS, requests } from "./io.js";
import { awaitsAnimation } from "./listeners.js";
import { isBusy, latest, publish, survey } from "./observe.js";
import { rectOf } from "./tree.js";
import { BACKGROUND, holdUntil, nap, nextTask, work } from "./work.js";

/**
 * @typedef {object} Orders
 * @property {number} step the driver's count of steps
 * @property {boolean} real whether timers are waited for and not fired early
 * @property {boolean} look whether to observe, and so end the step
 * @property {boolean} hurry whether to stop waiting
 * @property {boolean} draws whether frames come only when the driver is asked for one
 * @property {string[]} endless the kinds of request that are known not to end
 * @property {string[]} selectors
 */

// The driver takes silence for a frozen page, so it hears at least this often.
const REPORT_MS = 500;
// An animation loop takes 125 frames to reach the horizon, and a few may run at once.
const MAX_FIRINGS = 400;
// A loop that draws heavily is left to the background after this much real time.
const MAX_LOOP_MS = 250;
const SHORTEST_LOOP_MS = 10;
// A page that is still changing after this many tasks never stops.
const MAX_HOPS = 2000;
// An image or a frame that takes longer is not what the page is waiting for.
const LOAD_MS = 2000;
// Frames come every 17 ms, unless the document is not rendered at all.
const FRAME_WAIT_MS = 100;
// Animations that start one another for longer than this go on for ever.
const MAX_FRAMES_AWAITED = 6;

/** @param {number} number */
function newStep(number) {
  return { number, firings: 0, loopMs: 0, hops: 0, frames: 0, flushed: false, extended: false, stalled: /** @type {string[]} */ ([]) };
}

let step = newStep(-1);
/** @type {Promise<void> | null} the frame that is waited for */
let frame = null;
let parsed = document.readyState !== "loading";
listen(window, "DOMContentLoaded", (event) => {
  if (!event.isTrusted) return;
  parsed = true;
  holdUntil(window, ["pageshow"], LOAD_MS);
});

/** @returns {Promise<void>} */
const hop = () => new Promise((resolve) => nextTask(resolve));

/** @returns {Promise<void>} */
const renderedFrame = () => new Promise((resolve) => {
  realFrame(() => nextTask(resolve));
  realTimeout(resolve, FRAME_WAIT_MS);
});

/**
 * Returns for how many more ms the app's unfinished work is worth waiting.
 * @param {Orders} orders
 */
function patienceLeft(orders) {
  let left = parsed || document.readyState === "complete" ? 0 : REPORT_MS;
  for (const held of work.holds) {
    const endless = held.request !== undefined && withBuiltins(() => orders.endless.includes(held.request ?? ""));
    const overdue = held.request && !endless && held.patience < WRITE_MS && work.waited >= held.since + held.patience;
    if (overdue && withBuiltins(() => isLoading(survey()))) held.patience = WRITE_MS;
    const rest = endless ? 0 : held.since + held.patience - work.waited;
    if (rest > 0) {
      left = left > 0 && left < rest ? left : rest;
      continue;
    }
    if (held.request && !endless) step.stalled = [...step.stalled, held.request];
    held.expire?.();
    held.depth = BACKGROUND;
    work.holds.delete(held);
  }
  return left;
}

/** Ends the animations that would end by themselves, and reports whether there were any. */
function finishAnimations() {
  let any = false;
  for (const root of latest.survey?.tree.roots ?? [document]) {
    for (const animation of root.getAnimations()) {
      if (!finish(animation)) continue;
      any = true;
      const { target } = /** @type {KeyframeEffect} */ (animation.effect);
      if (animation.onfinish || (target && awaitsAnimation(target))) work.needsFrame = true;
    }
  }
  return any;
}

/**
 * Does the next thing that brings the app nearer to rest. It returns false if there is none.
 * @param {Orders} orders
 */
async function progress(orders) {
  const left = patienceLeft(orders);
  if (left > 0) {
    await nap(left < REPORT_MS ? left : REPORT_MS);
    return true;
  }
  const timer = step.firings < MAX_FIRINGS && nextTimer(clock.horizon);
  if (timer && orders.real) {
    await nap(REPORT_MS);
    return true;
  }
  if (timer) {
    const began = realNow();
    step.firings++;
    // A chain of timers with no delay is long work in pieces, which ends.
    const loops = timer.depth > 2 && timer.delay >= SHORTEST_LOOP_MS;
    if (loops && step.loopMs > MAX_LOOP_MS) timer.depth = BACKGROUND;
    else fireEarly(timer);
    await hop();
    if (loops) step.loopMs += realNow() - began;
    return true;
  }
  work.needsFrame ||= orders.draws && changes.observers && changes.unseen && step.frames < 2;
  if (step.frames < MAX_FRAMES_AWAITED && (finishAnimations() || work.needsFrame)) {
    step.frames++;
    if (work.needsFrame) frame = renderedFrame();
    work.needsFrame = changes.unseen = false;
    return true;
  }
  if (step.flushed || orders.real || !orders.look) return false;
  step.flushed = true;
  return flushIntervals(orders.draws);
}

/** Lets queued tasks run, and reports whether the app was idle for two in a row. */
async function calm() {
  const before = work.activity;
  await hop();
  if (work.activity === before) await hop();
  return work.activity === before || ++step.hops > MAX_HOPS;
}

/** @param {import("./observe.js").Survey} seen */
function isLoading(seen) {
  return seen.controls.every((c) => c.obstacle === "covered") || isBusy(seen);
}

/** @type {WeakSet<Element>} */
const awaitedImages = new WeakSet();

/**
 * Waits once for each image that is a control, or in one, and has no size until it has loaded.
 * @param {import("./observe.js").Survey} seen
 */
function awaitImages({ tree }) {
  const pending = tree.boxes.filter((b) => b.tag === "img" && !Reflect.get(b.el, "complete") && !awaitedImages.has(b.el) &&
    attr(b.el, "loading") !== "lazy" && (b.controls > 0 || b.pointer) && rectOf(b).width * rectOf(b).height === 0);
  for (const { el } of pending) {
    awaitedImages.add(el);
    holdUntil(el, ["load", "error"], LOAD_MS);
  }
  return pending.length > 0;
}

/**
 * Gives a page that shows it is loading, or shows nothing, the time of its longer timers.
 * @param {import("./observe.js").Survey} seen
 */
function extend(seen) {
  const timer = nextTimer(clock.horizon + WRITE_MS - STEP_MS);
  if (step.extended || !timer || !isLoading(seen)) return false;
  step.extended = timer.repeats || timer.depth > 2;
  clock.horizon = timer.at;
  return true;
}

/** @param {import("./observe.js").Survey} seen */
function conclude(seen) {
  const report = { state: "settled", ...publish(seen), busy: isBusy(seen), stalled: step.stalled, prompt: [...requests.prompt] };
  for (const held of work.holds) held.depth = BACKGROUND;
  work.holds.clear();
  requests.answered.clear();
  requests.prompt.clear();
  step.stalled = [];
  return JSON.stringify(report);
}

/**
 * Returns a report in JSON, whose state is "settled", "waiting", "frame" (to ask for one) or "leaving".
 * @param {Orders} orders
 */
export async function settle(orders) {
  if (step.number !== orders.step) step = newStep(orders.step);
  latest.selectors = orders.selectors;
  let scripted = false;
  callAsBrowser(() => (scripted = true));
  if (!scripted && !orders.hurry && document.readyState === "loading") return '{"state":"waiting"}';
  const reportAt = realNow() + REPORT_MS;
  for (;;) {
    const waits = scripted && !orders.hurry;
    if (waits) {
      if (frame) await frame;
      frame = null;
      const idle = await calm();
      if (changes.leaving) {
        changes.leaving = false;
        return '{"state":"leaving"}';
      }
      if (realNow() > reportAt) return '{"state":"waiting"}';
      const moved = !idle || (await progress(orders));
      if (frame && orders.draws) return '{"state":"frame"}';
      if (moved) continue;
    }
    if (!orders.look) {
      // What follows the pause has a whole step's time of its own.
      clock.horizon = clock.logical + STEP_MS;
      step = newStep(orders.step);
      return '{"state":"settled"}';
    }
    const report = withBuiltins(() => {
      const seen = survey();
      return waits && (extend(seen) || awaitImages(seen)) ? "" : conclude(seen);
    });
    if (report) {
      closeClock(!orders.real);
      return report;
    }
  }
}
