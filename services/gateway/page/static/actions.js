// What can be done with an answer: ask how, copy it, download it, see its trace, and rate it.

import { button, h, icon, link, Remark, save } from "./dom.js";

const NO_CLIPBOARD = "The browser did not allow copying. Select the text instead.";

export function actions(turn, { api, ask, rate }) {
  const { answer, csv, is_cut: isCut, csv_note: csvNote, trace_url: trace } = turn.view;
  const remark = new Remark();
  const copy = () =>
    clip(turn.view).then(
      () => remark.say("Copied."),
      () => remark.fail(new Error(NO_CLIPBOARD)),
    );
  const download = async ({ currentTarget }) => {
    currentTarget.disabled = true;
    remark.say(isCut ? "Fetching every row…" : "");
    try {
      const file = isCut ? await api.csv(answer.plan) : { csv, note: "" };
      // Excel takes a file for UTF-8 only if it starts with this mark.
      save(new Blob(["\uFEFF", file.csv], { type: "text/csv;charset=utf-8" }), `${fileName(turn.text)}.csv`);
      remark.say(file.note);
    } catch (problem) {
      remark.fail(problem);
    }
    currentTarget.disabled = false;
  };
  const { thumbs, form } = feedback(turn, rate, remark);
  const row = h(
    "div",
    { class: "actions" },
    answer.route && button("quiet how", () => ask({ text: "How did you get that?" }), icon("why"), "How did you get that?"),
    button("quiet", copy, icon("copy"), "Copy"),
    (csv || isCut) && button("quiet", download, icon("download"), "CSV"),
    trace && link(trace, { class: "quiet" }, icon("trace"), "Trace"),
    h("span", { class: "thumbs" }, thumbs),
  );
  return [row, csvNote && h("p", { class: "fine" }, csvNote), remark.element, form];
}

/** The comment has a form of its own, which goes only once the comment has been sent. */
function feedback(turn, rate, remark) {
  const send = (rating, comment) =>
    rate(rating, comment).then(
      () => true,
      (problem) => remark.fail(problem.status === 404 ? new Error("This answer is too old to rate.") : problem),
    );
  const box = h("input", { "aria-label": "What was wrong?", placeholder: "What was wrong? (optional)", maxlength: 2000 });
  const submit = async (event) => {
    event.preventDefault();
    if (!box.value.trim() || !(await send("down", box.value.trim()))) return;
    box.value = "";
    form.hidden = true;
    remark.say("Thank you. That helps.");
  };
  const form = h("form", { class: "comment", hidden: true, submit }, box, h("button", { class: "button" }, "Send"));
  const thumbs = Object.entries({ up: "Good answer", down: "Bad answer" }).map(([rating, label]) => {
    const click = async () => {
      if (turn.rating !== rating && !(await send(rating))) return;
      for (const each of thumbs) each.setAttribute("aria-pressed", each === thumb);
      remark.say("Thank you. Your feedback is recorded.");
      form.hidden = rating === "up";
      box.focus();
    };
    const state = { "aria-label": label, title: label, "aria-pressed": `${turn.rating === rating}` };
    const thumb = h("button", { type: "button", class: `quiet ${rating}`, click, ...state }, icon("thumb"));
    return thumb;
  });
  return { thumbs, form };
}

/** Tabs between cells, and numbers with her own decimal mark, are what a spreadsheet takes. */
async function clip({ answer, pasted }) {
  const numbers = new Intl.NumberFormat(undefined, { useGrouping: false, maximumSignificantDigits: 15, numberingSystem: "latn" });
  const cell = (value) => {
    if (typeof value === "number") return numbers.format(value).replace("−", "-");
    const text = (value ?? "").replace(/\s/g, " ");
    return text.startsWith('"') ? `"${text.replaceAll('"', '""')}"` : text;
  };
  // An answer that an earlier release left in this browser has only its text.
  await navigator.clipboard.writeText(pasted?.map((line) => line.map(cell).join("\t")).join("\n") ?? answer.text);
}

const fileName = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("-").slice(0, 60) ?? "answer";
