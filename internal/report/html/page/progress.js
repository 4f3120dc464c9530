/** @import { View } from "./types" */
import { run } from "./data.js";
import { duration, figure, h, nothing, section, svg, table } from "./dom.js";

// A chart's own coordinates, which are stretched to its box.
const [PLOT_WIDTH, PLOT_HEIGHT] = [1000, 100];

/** @returns {View} */
export function progressView() {
  const { seconds, states, transitions, unvisited, actions, workers, code } = run.course;
  if (seconds.length === 0) return { element: nothing("No progress", "The run has taken no step.") };
  if (run.summary.walk) {
    const all = run.summary.walk.transitions?.length ?? 0;
    const covered = chart("Transitions covered", transitions, (n) => `${figure(n)} of ${figure(all)}`, all);
    const charts = h("div", "charts", covered, chart("States", states), chart("Actions", actions), chart("Actions that showed a fault", run.course.faults));
    return { element: h("div", "sheet", h("h2", "unseen", "Progress"), charts) };
  }
  const share = (/** @type {number} */ covered) => `${figure(covered)} of ${figure(code?.total ?? 0)} (${percent(covered, code?.total ?? 0)})`;
  const charts = h("div", "charts",
    chart("States", states), chart("Transitions", transitions), chart("Unvisited actions", unvisited), chart("Actions", actions),
    code && chart(`Code covered, in ${code.unit}`, code.covered, share, code.total));
  const most = workers.reduce((top, work) => Math.max(top, ...work.activity), 1);
  const crew = table(["Worker", "Actions", "Restarts", "Missed", "States found", "Transitions found", "ms a step", "Actions over time"], workers.map((work) => [
    String(work.worker), work.actions, work.restarts, work.misses, work.states, work.transitions,
    (1000 * work.seconds) / (work.actions + work.restarts + work.misses), plot(work.activity, most, "spark"),
  ]));
  const files = code && code.files.length > 0 && table(["File", "Lines that never ran", "Of", "Covered"], code.files.map((file) => [
    h("code", "", file.name), file.total - file.covered, file.total,
    h("span", "share", h("progress", { value: String(file.covered), max: String(file.total), "aria-label": "Covered" }), percent(file.covered, file.total)),
  ]));
  return {
    element: h("div", "sheet", h("h2", "unseen", "Progress"), charts, section("Workers", crew),
      section("Least covered files", files || h("p", "note", code ? "All code that was measured has run." : "This run did not measure code coverage. --coverage does."))),
  };
}

/**
 * @param {number} part
 * @param {number} whole
 */
function percent(part, whole) {
  return `${Math.floor((100 * part) / (whole || 1))}%`;
}

/**
 * @param {number[]} values
 * @param {number} top
 * @param {string} kind
 */
function plot(values, top, kind) {
  const points = [0, ...values].map((value, i) => `${(PLOT_WIDTH * i) / values.length},${PLOT_HEIGHT * (1 - value / top)}`).join(" ");
  return svg("svg", { class: kind, viewBox: `0 0 ${PLOT_WIDTH} ${PLOT_HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("polygon", { points: `${points} ${PLOT_WIDTH},${PLOT_HEIGHT}` }), svg("polyline", { points }));
}

/**
 * A chart whose figure is that of the moment under the pointer, or at the slider's place.
 * @param {string} title
 * @param {number[]} values
 */
function chart(title, values, say = figure, whole = 1) {
  const { seconds } = run.course;
  const [last, top] = [values.length - 1, Math.max(1, whole, ...values)];
  const [value, when, cursor] = [h("b"), h("span", "note"), h("i", "cursor")];
  const slider = h("input", { type: "range", min: "0", max: String(last), "aria-label": `${title} over time` });
  /** @param {number} i */
  const read = (i) => {
    [value.textContent, when.textContent] = [say(values[i]), i === last ? "" : `after ${duration(seconds[i])}`];
    [slider.value, slider.ariaValueText] = [String(i), `${say(values[i])} after ${duration(seconds[i])}`];
    cursor.style.left = `${(100 * (i + 1)) / values.length}%`;
  };
  slider.addEventListener("input", () => read(slider.valueAsNumber));
  slider.addEventListener("pointermove", (event) => read(Math.min(last, Math.max(0, Math.floor((event.offsetX / slider.clientWidth) * values.length)))));
  slider.addEventListener("pointerleave", () => read(last));
  read(last);
  return h("figure", "chart", h("figcaption", "", h("span", "", title), value, when),
    h("div", "plot", h("span", "top", figure(top)), plot(values, top, ""), cursor, slider),
    h("div", "axis", [0, 0.5, 1].map((part) => h("span", "", duration(part * seconds[last])))));
}
