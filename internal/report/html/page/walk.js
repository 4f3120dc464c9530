// The tabs of a run against a chart.
/** @import { View } from "./types" */
import { run } from "./data.js";
import { h, nothing, section, table } from "./dom.js";
import { Viewport } from "./viewport.js";

/** @returns {View} */
export function drawingView() {
  if (!run.drawing) return { element: nothing("The chart is too large to draw", `${run.summary.walk?.drawing} beside this report has it in Graphviz's language.`) };
  const image = h("img", { alt: "", draggable: "false", src: `data:image/svg+xml;base64,${run.drawing}` });
  const surface = h("div", { class: "surface", role: "img", "aria-label": "The chart with its coverage. Arrow keys move it, plus and minus zoom, and 0 fits it." }, image);
  /** @type {Viewport} */
  const view = new Viewport(surface, {
    size: () => [image.naturalWidth || 1, image.naturalHeight || 1],
    moved: () => (image.style.transform = `translate(${view.x}px, ${view.y}px) scale(${view.zoom})`),
  });
  image.addEventListener("load", () => view.fit());
  const keys = h("div", "legend", h("span", "key good", "covered"), h("span", "key missed", "not covered"), h("span", "key bad", "finding"));
  return { element: h("div", "plane", surface, view.controls(), keys) };
}

/** @param {string} result */
function resultPill(result) {
  return h("span", `pill ${{ passed: "passed", covered: "passed", failed: "reproduced", faulty: "reproduced" }[result] ?? "flaky"}`, result);
}

/** @returns {View} */
export function coverageView() {
  const { transitions, cases = [], requirements = {} } = run.summary.walk ?? {};
  const rows = (transitions ?? []).toSorted((a, b) => b.faults - a.faults || Math.sign(a.taken) - Math.sign(b.taken)).map((t) => [
    h("code", "", t.name), resultPill(t.faults > 0 ? "faulty" : t.taken > 0 ? "covered" : "not covered"),
    t.taken, t.refused, t.faults, t.latency_ms?.p50, t.latency_ms?.p90, t.latency_ms?.p99, t.latency_ms?.max,
  ]);
  const required = Object.entries(requirements).map(([name, result]) => [name, resultPill(result)]);
  return {
    element: h("div", "sheet", h("h2", "unseen", "Coverage"),
      section("Transitions", table(["Transition", "Result", "Taken", "Refused", "Faults", "p50 ms", "p90 ms", "p99 ms", "max ms"], rows)),
      required.length > 0 && section("Requirements", table(["Requirement", "Result"], required)),
      cases.length > 0 && section("Cases", table(["Case", "Result", "Why"], cases.map((one) => [one.name, resultPill(one.result), one.why])))),
  };
}
