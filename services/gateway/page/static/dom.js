// Strings only ever become text nodes. The page's policy forbids parsing HTML.

export const byId = (id) => document.getElementById(id);

/** An element. Attributes that are functions become listeners; false and null are left out. */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#i-${name}`);
  svg.append(use);
  return svg;
}

export const button = (kind, click, ...content) => h("button", { type: "button", class: kind, click }, ...content);

/** A link, unless the address would do something other than open a page. */
export function link(url, attributes, ...content) {
  if (!/^https?:\/\//i.test(url ?? "")) return h("span", {}, ...content);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer", ...attributes }, ...content);
}

/** Tells a screen reader. */
export function announce(text) {
  byId("announcer").textContent = text;
}

export function notify(text) {
  byId("notice").textContent = text;
  byId("notice").hidden = !text;
}

export const listing = (words) => new Intl.ListFormat("en-GB").format(words);

/** A line beside a control, which says how its use went. */
export class Remark {
  element = h("p", { class: "remark" });

  say = (text, isProblem = false) => {
    this.element.textContent = text;
    this.element.classList.toggle("problem", isProblem);
    if (text) announce(text);
  };

  fail = ({ message }) => {
    this.say(message, true);
    this.element.scrollIntoView({ block: "nearest" });
  };
}

/** Of calls that overlap, only the last one's result is used. */
export function latest(load, use) {
  let calls = 0;
  return async (wanted) => {
    const call = ++calls;
    const result = await load(wanted);
    if (call === calls) use(result);
  };
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
