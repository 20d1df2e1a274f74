// The gateway's routes. Addresses are relative, so the page works under any path behind a proxy.

const SIGNED_OUT = "You have been signed out. Reload the page to sign in again.";

export class Problem extends Error {
  /** A status of 0 means that no response came. */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  get isPassing() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

export class Api {
  constructor(demoUser) {
    this.identity = demoUser ? { "X-Postroom-User": encodeURIComponent(demoUser) } : {};
  }

  session = () => this.#json("page/session");

  view = (id) => this.#json(`page/answers/${id}`);

  catalog = (words) => this.#json(`v1/catalog?${new URLSearchParams({ q: words })}`);

  changes = async (wanted) => (await this.#post("page/changes", wanted)).json();

  csv = async (plan) => (await this.#post("page/csv", { plan })).json();

  ask = ({ id, conversation, text, plan, context, files }) => {
    const asked = plan ? { plan } : { text, context };
    return this.#post("v1/questions", { id, conversation, ...asked, attachments: files?.map((file) => file.id) });
  };

  review = () => this.#json("page/review");

  change = (words, means) => this.#json(`page/review/change?${new URLSearchParams({ words, means })}`);

  upload = (file) => this.#json(`v1/files?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });

  download = async (id) => (await this.#fetch(`v1/files/${encodeURIComponent(id)}`)).blob();

  rate = (id, rating, comment = "") => this.#post(`v1/questions/${id}/feedback`, { rating, comment });

  /** Passes on each note of progress, from the first, and returns once the question is answered. */
  async follow(id, onProgress, signal) {
    const response = await this.#fetch(`v1/questions/${id}/events`, { signal });
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let pending = "";
    for (;;) {
      const { value, done } = await reader.read().catch(() => ({ done: true }));
      if (done) throw new Problem(0, "The connection was lost.");
      const events = (pending + value).split("\n\n");
      pending = events.pop();
      for (const event of events) {
        const [, name, data] = event.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
        if (name === "progress") onProgress(JSON.parse(data));
        if (name === "problem") throw new Problem(JSON.parse(data).status, JSON.parse(data).detail);
        if (name === "answer") return;
      }
    }
  }

  async #json(path, options) {
    return (await this.#fetch(path, options)).json();
  }

  #post(path, body) {
    const headers = { "Content-Type": "application/json", Prefer: "respond-async" };
    return this.#fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
  }

  async #fetch(path, options = {}) {
    const headers = { ...this.identity, ...options.headers };
    const response = await fetch(path, { ...options, headers, redirect: "manual" }).catch(() => {
      throw new Problem(0, "The server cannot be reached.");
    });
    if (response.ok) return response;
    // A proxy sends a caller whose session has ended to its sign-in page.
    if (response.type === "opaqueredirect") throw new Problem(401, SIGNED_OUT);
    const problem = await response.json().catch(() => ({}));
    throw new Problem(response.status, problem.detail ?? `The server replied with status ${response.status}.`);
  }
}
