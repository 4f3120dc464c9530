/** @import { Finding, View } from "./types" */
import { picture, run, stateLink } from "./data.js";
import { block, button, copyButton, count, fill, h, nothing, searchBox, section, withArrows } from "./dom.js";
import { evidence } from "./evidence.js";

const STATUSES = ["reproduced", "flaky", "unconfirmed"];

/** Returns the findings, those that are most worth a look first. */
function ranked() {
  return run.findings.toSorted((a, b) => Number(b.fails) - Number(a.fails) || STATUSES.indexOf(a.status) - STATUSES.indexOf(b.status));
}

/** @returns {View} */
export function findingsView() {
  if (run.findings.length === 0) {
    const untested = run.summary.problems?.length;
    const text = untested ? "The run did not test all that it should have, so this says little." : `No check failed in ${count(run.summary.total_actions, "action")}.`;
    const element = nothing(run.live ? "No findings yet" : "No findings", text);
    const seen = h("a", { href: run.summary.walk ? "#chart" : "#map" }, "what was covered");
    element.append(h("p", "", "See ", seen, run.gaps.length > 0 && [", and ", h("a", { href: "#not-reached" }, "what was left out")], "."));
    return { element };
  }
  const list = withArrows(h("ul", "rows"), true);
  const pane = h("article", "pane");
  let [query, wanted, shown] = ["", "", ""];
  const chosen = () => run.findings.find((finding) => finding.id === wanted) ?? ranked()[0];
  const mark = () => {
    for (const link of list.querySelectorAll("a")) link.ariaCurrent = String(link.hash === `#findings/${chosen()?.id}`);
  };
  const relist = () => {
    const rows = ranked().filter((finding) => `${finding.message} ${finding.url} ${finding.oracle} ${finding.status} ${finding.id}`.toLowerCase().includes(query)).map(findingRow);
    fill(list, rows.length > 0 ? rows : h("li", "note", "No finding matches."));
    mark();
  };
  const search = searchBox("Search findings", (text) => {
    query = text;
    relist();
  });
  const element = h("div", "split", h("nav", { class: "side", "aria-label": "Findings" }, search, list), pane);
  /** @param {string} id */
  const show = (id) => {
    wanted = id;
    element.classList.toggle("opened", id !== "");
    mark();
    if (shown === JSON.stringify(chosen())) return;
    shown = JSON.stringify(chosen());
    fill(pane, chosen() && findingPane(chosen())).scrollTop = 0;
    // A long film starts at its end, where the chosen frame is.
    pane.querySelector(".film")?.scrollTo(Number.MAX_SAFE_INTEGER, 0);
  };
  relist();
  return { element, show, refresh: relist };
}

/** @param {Finding} finding */
function findingRow(finding) {
  const place = URL.parse(finding.url);
  return h("li", "", h("a", { href: `#findings/${finding.id}`, class: `finding ${finding.fails ? finding.status : "excused"}` },
    h("span", "what", finding.message),
    h("span", "where", `${finding.oracle} · ${place?.host ? place.pathname + place.hash : finding.url} · ${count(finding.steps, "step")}`),
    h("span", "unseen", finding.status)));
}

/** @param {Finding} finding */
function findingPane(finding) {
  return [
    h("a", { class: "back", href: "#findings" }, "← All findings"),
    h("h2", "", finding.message),
    h("p", "facts",
      h("span", `pill ${finding.status}`, finding.reliability),
      !finding.fails && h("span", "pill", `does not fail the run: ${finding.excuse}`),
      h("span", "pill", finding.oracle),
      h("code", "", finding.url),
      h("span", "", `seen ${count(finding.count, "time")}`),
      finding.state >= 0 && h("span", "", "on the map: ", stateLink(finding.state))),
    h("p", "tools", copyButton("Copy replay command", finding.replay), finding.test && copyButton("Copy Playwright test", finding.test), copyButton("Copy as ticket", finding.ticket)),
    finding.why && h("p", "notice", `The last replay did not show it: ${finding.why}`),
    ...evidence(finding),
    section("Steps", filmstrip(finding), finding.may_need_data && finding.steps > 0 && h("p", "note", "The steps may depend on data that was already in the app.")),
    section("Replay", block(finding.replay)),
    finding.test && h("details", "", h("summary", "", "Playwright test"), block(finding.test)),
  ];
}

/** @param {Finding} finding */
function filmstrip(finding) {
  const last = finding.film.length - 1;
  if (!finding.film.some((frame) => frame.picture)) {
    if (last === 0) return h("p", "", "Open the app. No step is needed.");
    const steps = h("ol", { class: "steps", start: String(finding.skipped + 1) }, finding.film.slice(0, last).map((frame) => h("li", "", frame.words)));
    return h("div", "", finding.skipped > 0 && h("p", "note", `${count(finding.skipped, "earlier step")} are in the trace.`), steps);
  }
  const stage = h("figure", "stage");
  const label = (/** @type {number} */ i) => [h("b", i === last ? "mark bad" : "mark", i === last ? "!" : String(finding.skipped + i + 1)), h("span", "", finding.film[i].words)];
  /** @param {number} i */
  const choose = (i) => {
    const { picture: name, words } = finding.film[i];
    frames.forEach((frame, j) => (frame.ariaPressed = String(i === j)));
    fill(stage, h("figcaption", "", label(i)), name ? picture(name, words) : h("span", "note", i === last ? "The app had stopped, so there is no picture." : "This step has no picture."));
  };
  const frames = finding.film.map((frame, i) => button("frame", () => choose(i), h("span", "thumb", frame.picture && picture(frame.picture, "")), h("span", "caption", label(i))));
  choose(Math.max(0, last - 1));
  const note = finding.borrowed && h("p", "note", "No replay took pictures. These show each state as it was first seen, so the data may differ.");
  return h("div", "", note, withArrows(h("div", "film", frames), true), stage);
}
