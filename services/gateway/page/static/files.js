// What paths add to the page: attachments, drafted documents, and Google's search suggestions.

import { button, byId, h, icon, Remark, save } from "./dom.js";

const MOST_FILES = 5;
const MOST_MB = 10;

/** The files that will go with the next question. Each is uploaded as soon as it is chosen. */
export class Tray {
  #items = [];
  remark = new Remark();

  constructor() {
    byId("tray").before(this.remark.element);
    const picker = byId("picker");
    byId("attach").addEventListener("click", () => picker.click());
    picker.addEventListener("change", () => {
      this.remark.say("");
      [...picker.files].forEach((file) => this.#add(file));
      picker.value = "";
    });
  }

  open(api, isOffered) {
    this.api = api;
    byId("attach").hidden = !isOffered;
  }

  get isUploading() {
    return this.#items.some(({ id }) => !id);
  }

  /** Gives its files, and holds these in their place. */
  swap(items = []) {
    const taken = this.#items;
    this.#items = items;
    this.remark.say("");
    this.#show();
    return taken;
  }

  /** The list is changed in place, since she may leave it in a draft while a file is on its way. */
  async #add(file) {
    const [items, item] = [this.#items, { name: file.name }];
    try {
      if (items.length >= MOST_FILES) throw new Error(`A question takes ${MOST_FILES} attachments at most.`);
      if (file.size > MOST_MB * 2 ** 20) throw new Error(`${file.name} is larger than ${MOST_MB} MB, the limit for one file.`);
      items.push(item);
      this.#show();
      item.id = (await this.api.upload(file)).id;
      this.#show();
    } catch (problem) {
      this.remark.fail(problem);
      this.#remove(items, item);
    }
  }

  #remove(items, item) {
    if (items.includes(item)) items.splice(items.indexOf(item), 1);
    this.#show();
  }

  #show() {
    const chip = (item) => {
      const click = () => this.#remove(this.#items, item);
      const remove = { type: "button", class: "quiet", "aria-label": `Remove ${item.name}`, click };
      return h("li", {}, item.id ? item.name : `Uploading ${item.name}…`, h("button", remove, icon("cross")));
    };
    byId("tray").replaceChildren(...this.#items.map(chip));
  }
}

export const attached = (files = []) =>
  files.length > 0 && h("ul", { class: "attached", "aria-label": "Attachments" }, files.map(({ name }) => h("li", {}, name)));

/** Fetched and not linked, since a link would not carry the caller's identity. */
export function downloads(files, api) {
  if (!files.length) return [];
  const remark = new Remark();
  const download = async ({ id, name }) => {
    remark.say("");
    save(await api.download(id), name);
  };
  const each = (file) => button("button", () => download(file).catch(remark.fail), icon("download"), file.name);
  return [h("div", { class: "choices", role: "group", "aria-label": "Files" }, files.map(each)), remark.element];
}

/** In a shadow root, so that Google's styles and the page's leave each other alone. */
export function searchSuggestions(tree = []) {
  if (!tree.length) return false;
  const host = h("div", { role: "group", "aria-label": "Google Search suggestions" });
  const root = host.attachShadow({ mode: "open" });
  const build = (part, inSvg) => {
    if (typeof part === "string") return part;
    const { name, attributes, children } = part;
    if (name === "style") {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(children.join(""));
      root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
      return "";
    }
    const isSvg = inSvg || name === "svg";
    const element = isSvg ? document.createElementNS("http://www.w3.org/2000/svg", name) : h(name);
    const opens = name === "a" && { target: "_blank", rel: "noopener noreferrer" };
    for (const pair of Object.entries({ ...attributes, ...opens })) element.setAttribute(...pair);
    element.append(...children.map((child) => build(child, isSvg)));
    return element;
  };
  root.append(...tree.map((part) => build(part, false)));
  return h("div", { class: "searched" }, host);
}
