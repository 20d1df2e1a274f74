// The page: who is asking, which conversation is open, and the question box.

import { Api } from "./api.js";
import { sweep } from "./charts.js";
import { announce, button, byId, h, icon, notify } from "./dom.js";
import { Tray } from "./files.js";
import { Store } from "./store.js";
import { TurnView } from "./turn.js";

const box = byId("question");
const tray = new Tray();
const newId = (kind) => `${kind}-${[...crypto.getRandomValues(new Uint32Array(4))].map((n) => n.toString(36)).join("")}`;

let api, store, user;
/** The conversation on the page: its id, its turns, what ends their waiting, and the questions on their way out. */
let current;

async function signIn(demoUser) {
  api = new Api(demoUser);
  const session = await api.session();
  store = new Store(session);
  tray.open(api, session.takes_attachments);
  user = session.caller.user;
  document.title = `Postroom · ${session.company}`;
  byId("company").textContent = session.company;
  byId("who").replaceChildren(who(session));
  byId("to-review").hidden = !session.caller.team;
  byId("to-review").search = session.demo_users.length ? new URLSearchParams({ user }) : "";
  const suggestions = session.suggestions.map((text) => h("li", {}, button("suggestion", () => ask(text), text)));
  byId("suggestions").replaceChildren(...suggestions);
  const before = history.state;
  await open(before?.user === user ? before.conversation : (await store.conversations())[0]?.id);
  box.disabled = byId("send").disabled = false;
}

function who({ caller, demo_users: users }) {
  const named = ({ user, team }) => `${user} · ${team ?? "no team"}`;
  if (users.length < 2) return h("span", {}, named(caller));
  const change = async ({ target }) => {
    await signIn(target.value).catch(({ message }) => notify(message));
    byId("who").querySelector("select").focus();
  };
  const options = users.map((each) => h("option", { value: each.user, selected: each.user === caller.user }, named(each)));
  return h("label", {}, h("span", {}, "Ask as"), h("select", { change }, options));
}

async function open(id = newId("c")) {
  current?.leaving.abort();
  const opened = (current = { id, views: [], leaving: new AbortController(), sending: Promise.resolve() });
  // The tab's own history entry is what a reload keeps.
  history.replaceState({ user, conversation: id }, "");
  const turns = await store.turns(id);
  if (current !== opened) return;
  byId("turns").replaceChildren();
  sweep();
  turns.forEach(add);
  refresh();
  current.views.at(-1)?.element.scrollIntoView();
  await listConversations();
}

function add(turn) {
  const view = new TurnView(turn, { api, store, ask, signal: current.leaving.signal });
  current.views.push(view);
  byId("turns").append(view.element);
  if (!turn.view) {
    // One at a time, so that a follow-up never overtakes the question it follows.
    current.sending = current.sending.then(() => view.send());
    current.sending.then(() => view.receive()).then(refresh);
  }
  return view;
}

async function ask(text, files = []) {
  const turn = { id: newId("q"), conversation: current.id, text, files, at: Date.now() };
  const title = current.views[0]?.turn.text ?? text;
  const saved = Promise.all([store.saveTurn(turn), store.saveConversation({ id: current.id, title, at: turn.at })]);
  const { element } = add(turn);
  refresh();
  element.scrollIntoView();
  focusBox();
  await saved;
  await listConversations();
}

/** Only the last answer can be explained, and only the last turn's choices are still open. */
function refresh() {
  const { views } = current;
  const explained = views.findLast(({ turn }) => !turn.view || turn.view.answer.route || turn.text === "/reset");
  for (const view of views) {
    const { queries = [], sources = [] } = view.turn.view?.answer ?? {};
    view.element.classList.toggle("explainable", view === explained && queries.length + sources.length > 0);
    for (const choice of view.element.querySelectorAll('[aria-label="Choices"] button')) {
      choice.disabled = view !== views.at(-1);
    }
  }
  byId("welcome").hidden = views.length > 0;
  box.placeholder = views.length ? "Ask a follow-up, or something new" : "Ask a question";
}

async function listConversations() {
  const items = (await store.conversations()).map(({ id, title }) => {
    const forget = async () => {
      if (!confirm(`Delete "${title}" from this browser?`)) return;
      if (id === current.id) await open();
      await store.forget(id);
      await listConversations();
      byId("new").focus();
    };
    return h(
      "li",
      {},
      h("button", { type: "button", title, "aria-current": `${id === current.id}`, click: () => go(id) }, title),
      h("button", { type: "button", class: "quiet", "aria-label": `Delete ${title}`, click: forget }, icon("cross")),
    );
  });
  byId("conversations").replaceChildren(...items);
}

async function go(id) {
  byId("sidebar").togglePopover(false);
  await open(id);
  focusBox();
}

/** On a phone the keyboard would cover the answer. */
function focusBox() {
  if (!matchMedia("(pointer: coarse)").matches) box.focus();
}

byId("new").addEventListener("click", () => go());
byId("tour").addEventListener("click", ({ target }) => ask(target.textContent));
byId("composer").addEventListener("submit", (event) => {
  event.preventDefault();
  if (tray.isUploading) return announce("Wait for the upload to finish.");
  const text = box.value.trim();
  box.value = "";
  if (text) ask(text, tray.take());
});
box.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    byId("composer").requestSubmit();
  } else if (event.key === "ArrowUp" && !box.value && current.views.length) {
    event.preventDefault();
    box.value = current.views.at(-1).turn.text;
  }
});

signIn(history.state?.user).then(focusBox, ({ status, message }) => {
  notify(status === 401 ? `You are not signed in. This page signs in through your company's proxy. (${message})` : message);
});
