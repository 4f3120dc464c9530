/** @import { Gap, View } from "./types" */
import { run, stateLink } from "./data.js";
import { actionName, block, copyButton, count, figure, h, nothing } from "./dom.js";

// A few tell what kind of thing is missing, and leave the next reason in sight.
const FIRST_EXAMPLES = 5;

/** @returns {View} */
export function gapsView() {
  if (run.gaps.length === 0) return { element: nothing("Nothing was left out", "Every action that the run saw was tried, and no request was blocked.") };
  return { element: h("div", "sheet", run.gaps.map(gapCard)) };
}

/** @param {Gap} gap */
function gapCard(gap) {
  const rows = gap.examples.map(({ name, state, count: states }) =>
    h("li", "", gap.unit === "action" ? actionName(name) : h("code", "", name), state >= 0 && h("span", "outcome", " in ", stateLink(state), states > 1 && ` and ${figure(states - 1)} more`)));
  const rest = rows.splice(FIRST_EXAMPLES);
  return h("section", "card",
    h("h2", "", `${gap.title} `, h("span", "pill", count(gap.count, gap.unit))),
    h("p", "", gap.why),
    h("ul", "plain", rows),
    rest.length > 0 && h("details", "", h("summary", "", count(rest.length, "more example")), h("ul", "plain", rest)),
    gap.config && [h("p", "", gap.advice), h("div", "remedy", block(gap.config), copyButton("Copy for rummage.yaml", gap.config))]);
}
