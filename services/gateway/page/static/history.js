// The list of conversations: by day, with a search of their titles and questions.

import { byId, h, icon } from "./dom.js";

const DAYS = new Intl.DateTimeFormat("en-GB", { dateStyle: "long" });
const TIMES = new Intl.DateTimeFormat("en-GB", { timeStyle: "short" });

/** What the list keeps of a conversation. It is named after the first thing that was understood in it. */
export function summary(id, turns) {
  const title = turns.find(({ view }) => view?.title)?.view.title ?? turns[0].text;
  const texts = turns.flatMap(({ text, view }) => [text, view?.title ?? ""]);
  return { id, title, at: turns.at(-1).at, texts };
}

export function showHistory(conversations, currentId, { open, forget }) {
  const words = byId("find").value.toLowerCase().split(/\s+/);
  const found = conversations.filter(({ title, texts = [] }) => {
    const all = [title, ...texts].join(" ").toLowerCase();
    return words.every((word) => all.includes(word));
  });
  const item = ({ id, title, at }) =>
    h(
      "li",
      {},
      h("button", { type: "button", title, "aria-current": `${id === currentId}`, click: () => open(id) }, h("span", {}, title)),
      h("time", { datetime: new Date(at).toISOString() }, TIMES.format(at)),
      h("button", { type: "button", class: "quiet", "aria-label": `Delete ${title}`, click: () => forget(id, title) }, icon("cross")),
    );
  const days = [...Map.groupBy(found, ({ at }) => dayOf(at))];
  const none = conversations.length > 0 && !found.length ? [h("p", { class: "fine" }, "No conversation has those words.")] : [];
  byId("conversations").replaceChildren(...days.flatMap(([day, some]) => [h("h2", {}, day), h("ul", {}, some.map(item))]), ...none);
  byId("find").hidden = !conversations.length;
}

function dayOf(at) {
  const yesterday = new Date();
  yesterday.setDate(yesterday.getDate() - 1);
  const day = DAYS.format(at);
  return { [DAYS.format(Date.now())]: "Today", [DAYS.format(yesterday)]: "Yesterday" }[day] ?? day;
}
