/** @import { View } from "./types" */
import { miniature, run } from "./data.js";
import { announce, count, figure, fill, h, nothing, searchBox, withArrows } from "./dom.js";
import { Painter } from "./paint.js";
import { statePane } from "./state.js";
import { Viewport } from "./viewport.js";

// A longer list is slow to build, and nobody reads it: they search.
const MOST_LISTED = 500;
// A state that is chosen from afar is brought at least this near.
const READING_ZOOM = 0.6;

/** @returns {View} */
export function mapView() {
  if (run.map.states.length === 0) return { element: nothing("No states", "The run has not seen the app.") };
  const canvas = h("canvas", { role: "img", "aria-label": "Map of the states. Arrow keys move it, plus and minus zoom, and 0 fits it. The list beside it has the same states." });
  let pressed = false;
  const view = new Viewport(canvas, {
    size: () => [run.map.width, run.map.height],
    moved: () => painter.redraw(),
    pressed(x, y) {
      const place = run.map.states[stateAt(x, y)];
      pressed = true;
      location.hash = place ? `map/${place.id}` : "map";
    },
  });
  /** @type {Painter} */
  const painter = new Painter(canvas, view);
  followPointer(canvas, view, painter);
  const [list, pane] = [withArrows(h("ul", "rows"), false), h("article", "pane")];
  let [query, shown] = ["", ""];
  const relist = () => {
    const found = searchStates(query);
    painter.matches = query ? new Set(found) : null;
    painter.redraw();
    fill(list, stateRows(found.slice(0, MOST_LISTED)), found.length > MOST_LISTED && h("li", "note", `${figure(found.length - MOST_LISTED)} more. Search to find them.`),
      found.length === 0 && h("li", "note", "No state matches."));
    return found.length;
  };
  const search = searchBox("Search routes, titles and controls", (text) => {
    query = text;
    announce(count(relist(), "state"));
  });
  search.addEventListener("keydown", (event) => event.key === "Enter" && list.querySelector("a")?.click());
  const side = h("nav", { class: "side", "aria-label": "States" }, search, list);
  /** @param {string} id */
  const show = (id) => {
    const i = run.map.states.findIndex((place) => place.id === id);
    const hadFocus = side.contains(document.activeElement) || pane.contains(document.activeElement);
    [painter.chosen, side.hidden, pane.hidden] = [i, i >= 0, i < 0];
    painter.redraw();
    if (id !== shown && i >= 0) {
      fill(pane, statePane(i)).scrollTop = 0;
      const [place, [width, height]] = [run.map.states[i], run.map.card];
      if (!pressed) view.centre(place.x + width / 2, place.y + height / 2, Math.max(view.zoom, READING_ZOOM));
    }
    if (id !== shown && hadFocus) (i >= 0 ? pane.querySelector("h2") : search)?.focus({ preventScroll: true });
    [shown, pressed] = [id, false];
  };
  relist();
  const element = h("div", "split atlas", side, pane, h("div", "plane", canvas, view.controls(), legend(painter)));
  const refresh = () => {
    painter.hovered = -1;
    relist();
    view.settle();
  };
  return { element, show, refresh };
}

/**
 * @param {number} x
 * @param {number} y
 */
function stateAt(x, y) {
  const [width, height] = run.map.card;
  return run.map.states.findIndex((place) => x >= place.x && x <= place.x + width && y >= place.y && y <= place.y + height);
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Viewport} view
 * @param {Painter} painter
 */
function followPointer(canvas, view, painter) {
  /** @param {number} i */
  const hover = (i) => {
    if (painter.hovered === i) return;
    const place = run.map.states[i];
    [painter.hovered, canvas.title, canvas.style.cursor] = place ? [i, `${place.title}\n${place.location}`, "pointer"] : [-1, "", ""];
    painter.redraw();
  };
  canvas.addEventListener("pointermove", (event) => hover(stateAt(...view.at(event))));
  canvas.addEventListener("pointerleave", () => hover(-1));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => painter.redraw());
  addEventListener("theme", () => painter.redraw());
}

/**
 * Returns the states that match: first by their names, then by their controls.
 * @param {string} query
 */
function searchStates(query) {
  const { states, groups } = run.map;
  const all = states.map((_, i) => i).sort((a, b) => states[a].group - states[b].group);
  const named = new Set(all.filter((i) => `${states[i].title} ${states[i].label ?? ""} ${states[i].location} ${groups[states[i].group].route} ${states[i].id}`.toLowerCase().includes(query)));
  if (named.size === all.length) return all;
  // The details are JSON, in which the query is spelled as a string would be, and is not a key.
  const spelled = JSON.stringify(query).slice(1, -1).replace(/[<>&]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  const pattern = new RegExp(`${spelled.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?!\\w*":)`, "i");
  return [...named, ...all.filter((i) => !named.has(i) && pattern.test(run.details()[i]))];
}

/**
 * Lists states under their routes.
 * @param {number[]} indexes
 */
function stateRows(indexes) {
  const { states, groups } = run.map;
  return indexes.flatMap((i, n) => [states[i].group !== states[indexes[n - 1]]?.group && h("li", "route", groups[states[i].group].route), stateRow(i)]);
}

/** @param {number} i */
function stateRow(i) {
  const place = run.map.states[i];
  return h("li", "", h("a", { class: "state", href: `#map/${place.id}` },
    h("span", "miniature", place.picture && miniature(place.picture)),
    h("span", "name", h("span", "what", place.title),
      place.findings.length > 0 && h("span", "pill reproduced", count(place.findings.length, "finding")),
      place.forks > 0 && h("span", "pill flaky", "varies")),
    h("span", "where", place.via ?? (place.start ? "The app starts here" : place.location))));
}

/** @param {Painter} painter */
function legend(painter) {
  const all = h("input", { type: "checkbox" });
  all.addEventListener("change", () => {
    painter.allEdges = all.checked;
    painter.redraw();
  });
  return h("div", "legend", h("span", "key", "shortest way"), h("span", "key bad", "finding"), h("span", "key warn", "several outcomes"), h("label", "", all, "all transitions"));
}
