// Completes the last words in the question box with the measures and names that she may see.

import { byId, h, latest } from "./dom.js";

const MOST_OPTIONS = 6;
const MOST_WORDS = 3;
const SHORTEST = 3;
const PAUSE_MS = 120;

const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

export class Completion {
  #options = [];
  #active = -1;
  #timer;

  /** `catalog` searches what the present user may see. */
  constructor(box, catalog) {
    this.box = box;
    const look = latest((typed) => optionsFor(typed, catalog), (options) => this.#show(options));
    // A completion is a convenience, so its failure is not worth a message.
    this.look = (typed) => look(typed).catch(() => this.#show([]));
    box.addEventListener("input", () => {
      this.close();
      this.#timer = setTimeout(() => this.look(box.value.slice(0, box.selectionStart)), PAUSE_MS);
    });
    box.addEventListener("blur", () => this.close());
    box.addEventListener("click", () => this.close());
  }

  close() {
    clearTimeout(this.#timer);
    this.look("");
    this.#show([]);
  }

  /** Whether the key was for the list. Enter still asks, until she has moved into it. */
  takes({ key }) {
    const count = this.#options.length;
    if (!count) return false;
    if (key === "ArrowDown") this.#show(this.#options, (this.#active + 1) % count);
    else if (key === "ArrowUp") this.#show(this.#options, (Math.max(this.#active, 0) + count - 1) % count);
    else if (["Enter", "Tab"].includes(key) && this.#active >= 0) this.#accept(this.#options[this.#active]);
    else if (key === "Escape") this.close();
    else return false;
    return true;
  }

  #accept({ text, start, end }) {
    this.box.setRangeText(`${text} `, start, end, "end");
    this.close();
  }

  #show(options, active = -1) {
    [this.#options, this.#active] = [options, active];
    const items = options.map((option, index) => {
      // On the press, and not the click, so that the box keeps the focus.
      const mousedown = (event) => {
        event.preventDefault();
        this.#accept(option);
      };
      const state = { id: `completion-${index}`, role: "option", "aria-selected": `${index === active}`, mousedown };
      return h("li", state, option.text, " ", h("span", {}, option.kind));
    });
    byId("completions").replaceChildren(...items);
    byId("completions").hidden = !items.length;
    if (active < 0) this.box.removeAttribute("aria-activedescendant");
    else this.box.setAttribute("aria-activedescendant", `completion-${active}`);
  }
}

/** For the longest run of last words that begins a name, or a word of one. */
async function optionsFor(typed, catalog) {
  if (!/\S$/.test(typed)) return [];
  for (const { index: start } of [...typed.matchAll(/\S+/g)].slice(-MOST_WORDS)) {
    const words = typed.slice(start);
    if (words.length < SHORTEST || words.length > 100) continue;
    const fitting = namesIn(await catalog(words)).filter(({ text }) => ` ${fold(text)}`.includes(` ${fold(words)}`));
    const longer = fitting.filter(({ text }) => fold(text) !== fold(words));
    if (fitting.length) return longer.slice(0, MOST_OPTIONS).map((name) => ({ ...name, start, end: typed.length }));
  }
  return [];
}

function namesIn({ measures, dimensions, records }) {
  const sourced = measures.filter((measure) => measure.has_source);
  return [
    ...sourced.map(({ label }) => ({ text: label, kind: "measure" })),
    ...dimensions.map(({ label }) => ({ text: label, kind: "breakdown" })),
    ...dimensions.flatMap(({ label, values }) => values.map((text) => ({ text, kind: label }))),
    ...records.flatMap(({ noun, fields }) => fields.map(({ name }) => ({ text: name.replaceAll("_", " "), kind: noun }))),
    ...sourced.flatMap(({ label, synonyms }) => synonyms.map((text) => ({ text, kind: label }))),
  ].filter(({ text }) => !text.includes("..."));
}
