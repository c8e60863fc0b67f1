// Sends changes to tags and notes, and keeps them until the server confirms that they are on disk.
// It runs on every page, so a change survives a change of page, a reload and a server restart.
// Each change may be sent twice without harm.

const RESEND_MS = 3000;
const LEFT_OVER = "nlpeval-outbox";

// Returns the unsent changes from before a reload. A change to a sample that is not stored yet has
// no analysis id, so it is kept only if the address is still the same.
function takeLeftOver() {
  try {
    const { address, changes = [] } = JSON.parse(sessionStorage.getItem(LEFT_OVER)) ?? {};
    sessionStorage.removeItem(LEFT_OVER);
    return changes.filter((change) => change.analysis || address === location.href);
  } catch {
    return []; // The browser allows no storage.
  }
}

class Outbox extends EventTarget {
  changes = takeLeftOver();
  problem = "";
  last = Date.now();

  constructor() {
    super();
    setInterval(() => this.problem || this.send(), RESEND_MS);
    window.addEventListener("beforeunload", (event) => {
      this.dispatchEvent(new Event("leaving"));
      if (this.changes.length) event.preventDefault();
    });
    window.addEventListener("pagehide", () => this.leaveOver());
  }

  leaveOver() {
    this.dispatchEvent(new Event("leaving")); // A phone's browser may skip "beforeunload".
    if (!this.changes.length) return;
    sessionStorage.setItem(LEFT_OVER, JSON.stringify({ address: location.href, changes: this.changes }));
  }

  add(change) {
    const isOutdated = (old) => ["work", "example", "system", "tag"].every((name) => old[name] === change[name]);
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
  if (!isNew) return;
  window.dispatchEvent(new Event("nlpeval-outbox"));
  window.nlpevalOutbox.send();
}
