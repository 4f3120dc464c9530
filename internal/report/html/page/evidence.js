/** @import { Finding, Happening } from "./types" */
import { block, count, h, section, table } from "./dom.js";

/**
 * Returns the sections that show what went wrong.
 * @param {Finding} finding
 */
export function evidence(finding) {
  const details = Object.entries(finding.details ?? {});
  return [
    ...happened(finding.event, finding.message),
    details.length > 0 && section("Details", table(["Name", "Value"], details.map(([name, value]) => [name, h("code", "lines", value)]))),
    ...finding.symptoms.map((symptom) => section(`Also: ${symptom.oracle}`, h("p", "", symptom.message), happened(symptom.event, symptom.message))),
  ];
}

/**
 * @param {Happening | null | undefined} event
 * @param {string} shown is a message that the reader has already seen
 */
function happened(event, shown) {
  if (!event) return [];
  const title = event.kind === "log" ? `Log ${event.location ?? ""}` : "Message";
  return [
    event.stack && section("Stack", stackOf(event.stack)),
    event.exchange && exchangeOf(event.exchange),
    event.message && (event.kind === "log" || !shown.includes(event.message)) && section(title, block(event.message)),
  ];
}

/** @param {NonNullable<Happening["stack"]>} stack */
function stackOf(stack) {
  const own = stack.find((frame) => !frame.library);
  const frames = stack.map((frame) =>
    h("li", frame.library ? "library" : "",
      h("b", "", frame.function || "(anonymous)"), " ",
      h("span", "", [frame.file, frame.line, frame.column].filter(Boolean).join(":")),
      frame === own && frame.code && h("code", "culprit", `…${frame.code}`)));
  // Frames of libraries are in the way while the app has some of its own.
  const foreign = own ? stack.filter((frame) => frame.library).length : 0;
  if (foreign === 0) return [h("ol", "stack", frames)];
  const short = frames.filter((_, i) => !stack[i].library).map((frame) => frame.cloneNode(true));
  return [h("ol", "stack", short), h("details", "", h("summary", "", `With ${count(foreign, "frame")} of libraries`), h("ol", "stack", frames))];
}

/** @param {NonNullable<Happening["exchange"]>} exchange */
function exchangeOf(exchange) {
  return h("div", "pair",
    section("Request", block([`${exchange.method} ${exchange.url}`, exchange.request].filter(Boolean).join("\n\n"))),
    section("Response", block([exchange.status || `No answer: ${exchange.failure ?? "unknown"}`, exchange.response].filter(Boolean).join("\n\n"))));
}
