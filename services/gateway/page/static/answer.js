// An answer: what was understood, its text and charts, the choices, and who answered.

import { figure } from "./charts.js";
import { understood } from "./chips.js";
import { button, h, icon, link, listing } from "./dom.js";
import { downloads, searchSuggestions } from "./files.js";

const STATUSES = {
  partial: "Incomplete",
  cannot: "Cannot answer",
  escalated: "Passed to a person",
  failed: "Failed",
};
const CHECKS = {
  passed: "A model helped to write this answer, and code checked each of its figures.",
  replaced: "A model's draft failed the figure check, so code wrote this answer.",
  not_needed: "Code wrote this answer.",
  unchecked: "There was no evidence to check this answer's figures against.",
};

export function answerParts(view, ask, api) {
  const { answer, body, charts, chart_note: chartNote, searched } = view;
  const status = STATUSES[answer.status];
  const blocks = body.map(node);
  // A chart belongs between the sentence and the table that it summarises.
  const table = body.findIndex((block) => block.tag === "table");
  const drawn = [charts.length > 0 && h("div", { class: "charts" }, charts.map(figure)), chartNote && h("p", { class: "fine" }, chartNote)];
  blocks.splice(table < 0 ? 1 : table, 0, ...drawn);
  const choices = answer.choices.map(({ label, plan }) => button("button", () => ask({ text: label, plan }), label));
  const sources = answer.sources.map(({ title, url }) => h("li", {}, link(url, {}, title)));
  return [
    status && h("p", { class: `status ${answer.status}` }, icon("alert"), status),
    understood(view, ask, api),
    h("div", { class: "prose" }, blocks),
    searchSuggestions(searched),
    ...downloads(answer.files, api),
    choices.length > 0 && h("div", { class: "choices", role: "group", "aria-label": "Choices" }, choices),
    sources.length > 0 && h("p", { class: "understood", "aria-hidden": "true" }, h("b", {}, "Sources")),
    sources.length > 0 && h("ol", { class: "sources", "aria-label": "Sources" }, sources),
    answer.route?.targets.length > 0 && route(answer),
  ];
}

function node(part) {
  if (typeof part === "string") return part;
  const { tag, children, numeric, start } = part;
  const element = h(tag, { class: numeric && "numeric", start, scope: tag === "th" && "col" }, children.map(node));
  return tag === "table" ? h("div", { class: "table", tabindex: 0, role: "group", "aria-label": "Table" }, element) : element;
}

function route({ status, route, missing, figure_check: check }) {
  const silent = missing.map(({ what }) => what);
  const teams = route.targets.filter((team) => !silent.includes(team));
  const summary = teams.length && !["escalated", "failed"].includes(status) ? `Answered by ${listing(teams)}` : `Sent to ${listing(route.targets)}`;
  const facts = [
    ["Why", route.reason],
    ["Route", route.label],
    ...missing.map(({ why }) => ["Missing", why]),
    ["Wording", CHECKS[check] ?? check],
  ];
  return h(
    "details",
    { class: "route" },
    h("summary", {}, summary, check === "unchecked" && " · figures not checked"),
    h("dl", {}, facts.flatMap(([name, text]) => [h("dt", {}, name), h("dd", {}, text)])),
  );
}
