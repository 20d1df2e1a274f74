// "Understood as", in parts that she can change or remove. The gateway makes every plan that they send.

import { button, h, icon, latest, Remark } from "./dom.js";

export function understood({ answer, chips = [], says_more: saysMore = true }, ask, api) {
  if (!answer.understood) return false;
  const lead = h("b", {}, "Understood as ");
  if (!chips.length) return h("p", { class: "understood" }, lead, answer.understood);
  const drawer = h("div", { class: "drawer" });
  let opener;
  const close = () => {
    drawer.replaceChildren();
    opener?.setAttribute("aria-expanded", "false");
    opener?.focus();
    opener = undefined;
  };
  const send = ({ text, plan }) => {
    close();
    ask({ text, plan });
  };
  const items = chips.map((chip, index) => {
    const toggle = ({ currentTarget }) => {
      const wasOpen = opener === currentTarget;
      close();
      if (wasOpen) return;
      (opener = currentTarget).setAttribute("aria-expanded", "true");
      drawer.append(picker(chip, (wanted) => api.changes({ plan: answer.plan, chip: index, ...wanted }), send));
      drawer.querySelector("input").focus();
    };
    const change = { type: "button", "aria-label": `Change ${chip.label}`, "aria-expanded": "false", click: toggle };
    const remove = { type: "button", "aria-label": `Remove ${chip.label}`, click: () => send(chip.removal) };
    return h("li", { class: chip.kind }, h("button", change, chip.label), chip.removal && h("button", remove, icon("cross")));
  });
  return h(
    "div",
    { class: "understood", keydown: ({ key }) => key === "Escape" && close() },
    h("div", { class: "chips" }, lead, h("ul", { "aria-label": "Understood as" }, items)),
    drawer,
    saysMore && h("p", {}, "In full: ", answer.understood),
  );
}

/** What one chip can become. */
function picker(chip, changesFor, send) {
  const [options, remark] = [h("div", { class: "choices" }), new Remark()];
  const list = latest(changesFor, (edits) => {
    options.replaceChildren(...edits.map((edit) => button("button", () => send(edit), edit.label)));
    remark.say(edits.length ? "" : "Nothing else fits this question.");
  });
  const search = (text) => list({ search: text }).catch(remark.fail);
  const pickDays = async (days) => {
    const [edit] = await changesFor({ days });
    if (edit) send(edit);
    else remark.say("Those dates do not change this question, or do not fit it.");
  };
  const form =
    chip.kind === "period"
      ? daysForm(chip, (days) => pickDays(days).catch(remark.fail))
      : searchForm(search, () => options.firstChild?.click());
  search("");
  return h("div", { class: "picker", role: "group", "aria-label": `Instead of ${chip.label}` }, form, options, remark.element);
}

function searchForm(search, pickFirst) {
  let searched;
  const input = ({ target }) => (searched = search(target.value));
  const submit = async (event) => {
    event.preventDefault();
    await searched;
    if (box.value) pickFirst();
  };
  const box = h("input", { type: "search", "aria-label": "Search", placeholder: "Search", maxlength: 200, input });
  return h("form", { submit }, box);
}

function daysForm(chip, pick) {
  const days = [chip.first_day, chip.last_day].map((value) =>
    h("input", { type: "date", value, required: true, min: "1900-01-02", max: "2998-12-31" }),
  );
  const submit = (event) => {
    event.preventDefault();
    pick(days.map(({ value }) => value));
  };
  const labels = ["First day", "Last day"].map((text, index) => h("label", {}, text, days[index]));
  return h("form", { submit }, labels, h("button", { class: "button" }, "Use these dates"));
}
