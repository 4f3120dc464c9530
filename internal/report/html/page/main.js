/** @import { View } from "./types" */
import { run, updateRun } from "./data.js";
import { announcer, button, count, duration, figure, fill, h, withArrows } from "./dom.js";
import { findingsView } from "./findings.js";
import { gapsView } from "./gaps.js";
import { mapView } from "./map.js";
import { progressView } from "./progress.js";
import { coverageView, drawingView } from "./walk.js";

// Often enough to feel live. The server decides how often the run is read again.
const POLL_EVERY = 2000;

/** @type {Record<string, [label: string, make: () => View]>} */
const TABS = run.summary.walk
  ? { findings: ["Findings", findingsView], chart: ["Chart", drawingView], coverage: ["Coverage", coverageView], progress: ["Progress", progressView] }
  : { findings: ["Findings", findingsView], map: ["Map", mapView], progress: ["Progress", progressView], "not-reached": ["Not reached", gapsView] };
if (run.summary.walk && run.gaps.length > 0) TABS["not-reached"] = ["Not reached", gapsView];

/** @type {Map<string, View>} */
const views = new Map();
const [overview, problems, stage] = [h("div", "overview"), h("div"), h("main")];
const tabs = withArrows(h("nav", { class: "tabs", "aria-label": "Report" }, Object.entries(TABS).map(([name, [label]]) => h("a", { href: `#${name}` }, label))), true);
let ended = false;

function showOverview() {
  const { summary: s } = run;
  const failing = run.findings.filter((finding) => finding.fails).length;
  const [tone, verdict] = failing > 0 ? ["reproduced", count(failing, "finding")] : s.problems ? ["flaky", "Not fully tested"] : ["passed", run.findings.length > 0 ? "Passed" : "No findings"];
  const stat = (/** @type {string} */ value, /** @type {string} */ name) => h("li", "", h("b", "", value), ` ${name}`);
  const about = [
    s.walk?.chart, s.seconds > 0 && duration(s.seconds), s.workers > 0 && count(s.workers, s.walk ? "player" : "worker"),
    s.strategy && `${s.strategy}, seed ${s.seed}`, run.stopped && `stopped because ${run.stopped}`,
  ];
  document.title = `${verdict} · ${s.target} · Rummage`;
  fill(overview,
    h("div", "title", h("h1", "", h("span", "brand", "Rummage"), " ", s.target), h("span", `pill verdict ${tone}`, verdict),
      run.live && h("span", ended ? "pill" : "pill live", ended ? "No longer live: see report.html in the run's folder" : "Live")),
    h("ul", "stats", stat(figure(s.total_actions), "actions"), stat(figure(s.states), "states"),
      s.walk ? stat(`${s.walk.covered} of ${s.walk.transitions?.length ?? 0}`, "transitions") : [stat(figure(s.transitions), "transitions"), stat(figure(s.unvisited), "unvisited")]),
    h("p", "note", about.filter(Boolean).join(" · ")));
  fill(problems, s.problems?.map((problem) => h("p", "notice lines", problem)));
}

function route() {
  const [asked, id = ""] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(TABS, asked) ? asked : "findings";
  const view = views.get(name) ?? TABS[name][1]();
  views.set(name, view);
  for (const tab of tabs.querySelectorAll("a")) tab.ariaCurrent = String(tab.hash === `#${name}`);
  if (stage.firstChild !== view.element) fill(stage, view.element);
  view.show?.(id);
}

function switchTheme() {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  dispatchEvent(new Event("theme"));
}

/** @param {KeyboardEvent} event */
function shortcut(event) {
  if (event.target instanceof HTMLInputElement && event.target.type === "search") return;
  if (event.key === "Escape") location.hash = location.hash.split("/")[0];
  if (event.key !== "/" || !stage.querySelector(".side:not([hidden])")) return;
  event.preventDefault();
  stage.querySelector("input")?.focus();
}

/** Takes in a newer run, and keeps the reader's place. */
function showNewer() {
  const scrolled = stage.firstElementChild?.scrollTop ?? 0;
  const focused = document.activeElement instanceof HTMLAnchorElement ? document.activeElement.hash : "";
  for (const [name, view] of views) {
    if (view.refresh) view.refresh();
    else views.delete(name);
  }
  showOverview();
  route();
  stage.firstElementChild?.scrollTo(0, scrolled);
  if (document.activeElement === document.body) [...stage.querySelectorAll("a")].find((link) => link.hash === focused)?.focus();
}

async function poll() {
  if (!document.hidden) {
    const markup = await fetch(".").then((answer) => (answer.ok ? answer.text() : "")).catch(() => null);
    if (markup && updateRun(markup)) showNewer();
    ended = markup === null;
  }
  if (ended) showOverview();
  else setTimeout(poll, POLL_EVERY);
}

document.body.prepend(h("header", "", overview, problems, h("div", "bar", tabs, button("quiet", switchTheme, "Light / dark"))), stage, announcer);
addEventListener("hashchange", route);
addEventListener("keydown", shortcut);
showOverview();
route();
if (run.live) setTimeout(poll, POLL_EVERY);
