// The pane that describes one state of the map.
/** @import { Deed, Detail } from "./types" */
import { detailOf, picture, run, stateLink } from "./data.js";
import { actionName, count, figure, h, section } from "./dom.js";

// The neighbours that are most alike are those that a reader could confuse. Looking
// through more than MOST_COMPARED for them would be felt.
const [MOST_NEIGHBOURS, MOST_COMPARED] = [6, 300];

/** @param {number} i */
export function statePane(i) {
  const [place, detail] = [run.map.states[i], detailOf(i)];
  const [tried, untried] = [detail.actions.filter((deed) => deed.tries), detail.actions.filter((deed) => !deed.tries)];
  tried.sort((a, b) => (b.to?.length ?? 0) - (a.to?.length ?? 0));
  return [
    h("a", { class: "close", href: "#map" }, "← All states"),
    h("h2", { tabindex: "-1" }, place.title),
    h("p", "facts", h("code", "", place.location), place.layer && h("span", "pill", place.layer), h("span", "", count(place.visits, "visit")), h("span", "id", place.id)),
    place.picture && h("figure", "stage", picture(place.picture, `Screenshot of ${place.title}`)),
    place.findings.length > 0 && section("Findings", h("ul", "plain", place.findings.map((at) =>
      h("li", "", h("a", { class: "bad", href: `#findings/${run.findings[at].id}` }, run.findings[at].message))))),
    section("Shortest way", wayTo(i)),
    section("What separates it from its neighbours", neighbours(i, detail)),
    tried.length > 0 && section(`Actions tried (${figure(tried.length)})`, h("ul", "plain", tried.map((deed) => deedRow(deed, i)))),
    untried.length > 0 && folded(`Actions not tried (${figure(untried.length)})`, untried.map((deed) => deedRow(deed, i))),
    folded(`Facts that make this state (${figure(detail.facts.length)})`, detail.facts.map((fact) => h("li", "", h("code", "", fact)))),
  ];
}

/**
 * @param {string} title
 * @param {HTMLElement[]} rows
 */
function folded(title, rows) {
  return h("details", "", h("summary", "", title), h("ul", "plain", rows));
}

/** @param {number} i */
function wayTo(i) {
  const { states } = run.map;
  if (states[i].parent < 0) return h("p", "", states[i].start ? "The app starts here." : "It was reached only by going back or by opening its address.");
  const steps = [];
  let at = i;
  for (; states[at].parent >= 0; at = states[at].parent) steps.unshift(h("li", "", states[at].via, at !== i && [" → ", stateLink(at)]));
  return h("ol", "steps", h("li", "", "Start at ", stateLink(at)), steps);
}

/**
 * @param {Deed} deed
 * @param {number} from
 */
function deedRow(deed, from) {
  const outcomes = (deed.to ?? []).map(([to, times]) => h("div", "outcome", "→ ", to === from ? "stays here" : stateLink(to), ` × ${figure(times)}`));
  return h("li", "", actionName(deed.name), " ",
    outcomes.length > 1 && h("span", "pill flaky", `${outcomes.length} outcomes`),
    outcomes, !deed.tries && h("div", "outcome", deed.left));
}

/**
 * @param {number} i
 * @param {Detail} detail
 */
function neighbours(i, detail) {
  const { states, edges } = run.map;
  const near = new Set(states.flatMap((place, j) => (place.group === states[i].group ? [j] : [])).slice(0, MOST_COMPARED));
  for (let e = 0; e < edges.length && near.size < 2 * MOST_COMPARED; e += 3) {
    if (edges[e] === i || edges[e + 1] === i) near.add(edges[e]).add(edges[e + 1]);
  }
  near.delete(i);
  const own = new Set(detail.facts);
  const compared = [...near].map((j) => {
    const other = new Set(detailOf(j).facts);
    return { j, here: [...own].filter((fact) => !other.has(fact)), there: [...other].filter((fact) => !own.has(fact)) };
  });
  compared.sort((a, b) => a.here.length + a.there.length - b.here.length - b.there.length);
  if (compared.length === 0) return h("p", "", "It has no neighbours.");
  const facts = (/** @type {string} */ kind, /** @type {string} */ word, /** @type {string[]} */ list) =>
    list.map((fact) => h("li", kind, h("span", "sign", word), h("code", "", fact)));
  return compared.slice(0, MOST_NEIGHBOURS).map(({ j, here, there }, rank) =>
    h("details", rank === 0 ? { open: "" } : "",
      h("summary", "", `${states[j].title} `, h("span", "id", `${states[j].id.slice(0, 4)} · ${count(here.length + there.length, "difference")}`)),
      h("ul", "delta", facts("added", "only here", here), facts("removed", "only there", there)),
      h("p", "", "Go to ", stateLink(j))));
}
