// Carries changes to tags and notes until the server says that they are on disk. It stands on
// every page, so a change outlasts its card, a change of page and a restart of the server.
// Each change may be sent twice without harm.

const RESEND_MS = 3000;

class Outbox extends EventTarget {
  changes = [];
  problem = "";
  last = Date.now();

  constructor() {
    super();
    setInterval(() => this.problem || this.send(), RESEND_MS);
    window.addEventListener("beforeunload", (event) => {
      this.dispatchEvent(new Event("leaving"));
      if (this.changes.length) event.preventDefault();
    });
  }

  add(change) {
    const isOutdated = (old) => ["work", "example", "tag"].every((name) => old[name] === change[name]);
    this.changes = [...this.changes.filter((old) => !isOutdated(old)), { ...change, number: ++this.last }];
    this.dispatchEvent(new Event("change"));
    this.send();
  }

  send() {
    if (this.changes.length) this.trigger("changes", this.changes);
  }

  receive({ data, setTriggerValue }) {
    this.changes = this.changes.filter((change) => !data.done.includes(change.number));
    Object.assign(this, { problem: data.problem, trigger: setTriggerValue });
    this.dispatchEvent(new Event("change"));
  }
}

export default function (component) {
  const isNew = !window.nlpevalOutbox;
  (window.nlpevalOutbox ??= new Outbox()).receive(component);
  if (isNew) window.dispatchEvent(new Event("nlpeval-outbox"));
}
