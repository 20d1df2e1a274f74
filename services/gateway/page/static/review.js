// The Review view: what concerns the caller's team, and the fix for each entry.

import { Api } from "./api.js";
import { announce, button, byId, h, notify } from "./dom.js";

const times = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const RATINGS = { up: "Helpful", down: "Not helpful" };

// With no sign-in, the address says who is asking, so that a reload keeps her.
const api = new Api(new URLSearchParams(location.search).get("user"));
byId("back").search = location.search;

const aside = (...parts) => h("p", { class: "aside" }, parts.filter(Boolean).join(" · "));
const words = ({ question, understood }) => question || understood || "The question was not kept.";

function snippet(title, text, open = false) {
  const said = h("span", { class: "aside", role: "status" });
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      said.textContent = " Copied.";
    } catch {
      said.textContent = " This browser did not allow copying. Select the text instead.";
    }
  };
  return h("details", { open }, h("summary", {}, title), h("pre", { tabindex: 0 }, text), button("button", copy, "Copy"), said);
}

const change = ({ words, means, yaml }, open) => snippet(`Add to semantic.yaml: "${words}" means ${means}`, yaml, open);
const golden = (entry) => entry.golden && snippet("As a golden question", entry.golden);

function card(entry, ...more) {
  return h(
    "article",
    {},
    h("h3", {}, words(entry)),
    aside(RATINGS[entry.rating], entry.user, times.format(new Date(entry.at)), ...more),
    entry.question && entry.understood && aside(`Understood as: ${entry.understood}`),
    entry.comments.map((comment) => h("blockquote", {}, comment)),
    entry.changes.map((each) => change(each, true)),
    entry.plan && snippet("Its plan", JSON.stringify(entry.plan, null, 2)),
    golden(entry),
  );
}

/** Only the owner knows what the words mean, so she names it, and the server writes the change. */
function teaching(stop, number, names) {
  const list = `names-${number}`;
  const options = [...new Set([...stop.changes.map(({ means }) => means), ...names])].map((value) => h("option", { value }));
  const input = h("input", { list, required: true, maxlength: 256, placeholder: "A measure, a dimension, or dimension=value" });
  const result = h("div");
  const submit = async (event) => {
    event.preventDefault();
    try {
      result.replaceChildren(change(await api.change(stop.words, input.value), true));
      announce("The change is shown below.");
    } catch ({ message }) {
      result.replaceChildren(h("p", { role: "alert" }, message));
    }
  };
  const show = h("button", { class: "button" }, "Show the change");
  return [h("form", { submit }, h("label", {}, "It means", input), h("datalist", { id: list }, options), show), result];
}

function group(stop, number, names) {
  const examples = new Map(stop.questions.map((entry) => [words(entry), entry]));
  const fixes = () => [...stop.changes.map((each) => change(each)), ...teaching(stop, number, names)];
  return h(
    "article",
    {},
    h("h3", {}, stop.words ? `"${stop.words}"` : `Because ${stop.reason}`),
    aside(`${stop.count} question${stop.count === 1 ? "" : "s"}`, `last on ${times.format(new Date(stop.questions[0].at))}`),
    h("ul", {}, [...examples].map(([text, entry]) => h("li", {}, text, golden(entry)))),
    stop.is_in_registry ? aside("The registry has these words now.") : stop.words && fixes(),
  );
}

function section(title, about, cards) {
  const heading = h("h2", {}, title, " ", h("span", {}, `${cards.length}`));
  return h("section", { "aria-label": title }, heading, h("p", {}, cards.length ? about : "None in the last 30 days."), cards);
}

async function show() {
  const { company, caller } = await api.session();
  byId("title").textContent = `Review · ${company}`;
  byId("who").textContent = `${caller.user} · ${caller.team ?? "no team"}`;
  const { review, names } = await api.review();
  notify(review.warnings.join(" "));
  byId("review").replaceChildren(
    section("Feedback", "What people said of answers that concern your team.", review.feedback.map((each) => card(each))),
    section(
      "Unanswered",
      "Grouped by what stopped them. Add a word to the registry, and code reads it from then on.",
      review.unanswered.map((stop, number) => group(stop, number, names)),
    ),
    section(
      "Read by a model",
      "Check each reading. If it is right, add the word, and no model is needed for it again.",
      review.model_readings.map((each) => card(each)),
    ),
    section(
      "Handed to a person",
      "Each asker was told that your team will reply to her directly.",
      review.hand_overs.map((each) => card(each, `reference ${each.id}`)),
    ),
  );
}

show()
  .catch(({ message }) => notify(message))
  .finally(() => byId("review").removeAttribute("aria-busy"));
